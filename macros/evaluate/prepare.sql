{#- Rules ready to run, each with its SQL in `test`, or with faults. -#}
{% macro _prepare_rules(cells, scope) %}
    {#- The rules' counts are the columns of one select, and PostgreSQL allows 1,664. -#}
    {% if cells | length > 1000 %}
        {% do dqrun._fail('Data source ' ~ scope.batch.data_source ~ ' has ' ~ cells | length ~ ' rules for one table; the limit is 1,000. Split them between data sources.') %}
    {% endif %}
    {#- A fault in one of these does not hide those that the check would find. -#}
    {% set not_read_by_checks = ['rule_name', 'rule_type_code', 'rule_level_code', 'rule_script_type_code', 'threshold_pass_percent', 'null_policy'] %}
    {% set prefix, is_packed = dqrun._flag_prefix(scope), dqrun._packs_flags(cells | length, scope) %}
    {% set rules = [] %}
    {% for rule_cells in cells %}
        {% set rule = dqrun._parse_rule(rule_cells) %}
        {% do rule.update(scope=scope, place=loop.index, flag=prefix ~ rule.id, columns=[], groups=[], readings={},
            joins=[], probes=[], guards=[], filter=none, expected=none, test=none) %}
        {% do rule.update(is_packed=is_packed, outcome=dqrun._unpacked(rule) if is_packed else rule.flag) %}
        {% if rule.about %}{% do dqrun._bind_rule(rule) %}{% endif %}
        {% if not rule.faults | rejectattr('cell', 'in', not_read_by_checks) | list %}
            {% set test = dqrun._check_macro(rule.check_name)(rule.columns[0].value if rule.columns else none, rule) %}
            {% do rule.update(test=test.strip() if test is string else test) %}
            {% if dqrun['_about_' ~ rule.check_name] is not defined %}{% do dqrun._adopt_own_check(rule) %}{% endif %}
        {% endif %}
        {% do rules.append(rule) %}
    {% endfor %}
    {% if not scope.offline %}{% do dqrun._run_probes(rules) %}{% endif %}
    {{ return(rules) }}
{% endmacro %}

{#- As _prepare_rules, but any fault is an error. -#}
{% macro _runnable_rules(cells, scope) %}
    {% set rules = dqrun._prepare_rules(cells, scope) %}
    {% do dqrun._raise_faults(dqrun._faults_of(rules)) %}
    {{ return(rules) }}
{% endmacro %}

{% macro _bind_rule(rule) %}
    {% set names = dqrun._split_list(rule.data_name) %}
    {% set wanted = rule.about.columns %}
    {% if wanted in ('one', 'several') and not names %}
        {% do dqrun._fault(rule, 'data_name', 'it is blank. Name the column that ' ~ rule.check_name ~ ' is for.') %}
    {% elif wanted == 'one' and names | length > 1 %}
        {% do dqrun._fault(rule, 'data_name', rule.check_name ~ ' takes one column. Write a rule for each.') %}
    {% elif wanted != 'label' %}
        {% do rule.update(columns=dqrun._bind_columns(rule, 'data_name', names)) %}
    {% endif %}
    {% if rule.group_by %}{% do rule.update(groups=dqrun._bind_columns(rule, 'group_by', dqrun._split_list(rule.group_by))) %}{% endif %}
    {% do dqrun._resolve_control(rule) %}
    {% if rule.row_filter %}
        {% do rule.update(filter=dqrun._trusted_condition(rule, 'row_filter')) %}
        {% do dqrun._probe(rule, 'row_filter', rule.filter) %}
    {% endif %}
{% endmacro %}

{% macro _bind_columns(rule, cell, names) %}
    {% set columns = [] %}
    {% for name in names %}
        {% set column = dqrun._columns([{'name': name, 'type': 'unknown'}])[0] if rule.scope.columns is none
            else dqrun._find_column(rule.scope.stored_columns, name) %}
        {% if column %}
            {% do columns.append(column) %}
        {% else %}
            {% do dqrun._fault(rule, cell, rule.scope.batch.table_name ~ ' has no column "' ~ name ~ '". Use one of: '
                ~ rule.scope.columns | map(attribute='name') | join(', ') ~ '.'
                ~ (' For a field inside a column, write an expression.' if dqrun._find_column(rule.scope.columns, name.split('.')[0]) else '')
                ~ (' Its table_name, ' ~ rule.table_name ~ ', was taken for a label. ' ~ dqrun._how_to_declare(rule.cells)
                    if rule.table_name and rule.table_name.lower() not in dqrun._table_names_of(rule.scope.batch) else '')) %}
        {% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{% macro _adopt_own_check(rule) %}
    {% do rule.update(expected=[rule.check_value, rule.min_value, rule.max_value] | select | join(', ') or none) %}
    {% if rule.test is string and rule.test %}
        {#- The macro may end in a comment. -#}
        {% do rule.update(test=rule.test ~ ('\n' if '--' in rule.test else '')) %}
        {% do dqrun._probe(rule, 'check_name', '(' ~ rule.test ~ ')') %}
    {% else %}
        {% do dqrun._fault(rule, 'check_name', 'the macro dq_check_' ~ rule.check_name ~ ' gave no SQL. It must give the condition that a good row meets.') %}
    {% endif %}
{% endmacro %}

{% macro _run_probes(rules) %}
    {% set probes = [] %}
    {% for rule in rules if not rule['faults'] %}{% for probe in rule['probes'] %}{% do probes.append(dict(probe, rule=rule)) %}{% endfor %}{% endfor %}
    {% for probe, message in zip(probes, dqrun._sql_errors(probes | map(attribute='sql') | list) if probes else [])
        if message and not probe.rule.faults %}
        {% do dqrun._fault(probe.rule, probe.cell, 'this SQL does not run: '
            ~ ('it is not a condition that is true or false' if 'bool_and' in message else message.splitlines()[0].rstrip('.!'))
            ~ '. Correct it in the rule.') %}
    {% endfor %}
{% endmacro %}
