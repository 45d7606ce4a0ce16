{#- A rule goes through five stages, each of which returns a new dict with more keys: parsed (here), bound
    (bind.sql), compiled (compile.sql), measured (evaluate/measure.sql) and judged (evaluate/verdicts.sql). -#}
{% macro _parse_rules(rows) %}
    {% set names = [] %}
    {% for table in dqrun._rule_table_columns().values() %}
        {% do names.extend(table.required + table.optional) %}
    {% endfor %}
    {% set checks, rules = {}, [] %}
    {% for cells in rows %}
        {% set check = dqrun._check_name(cells) %}
        {% do checks.update({check: dqrun._describe_check(check)}) if check not in checks %}
        {#- A steward's own column, such as `items`, is left out, so that the engine cannot take it for its own. -#}
        {% set given = {} %}
        {% for name in names %}{% do given.update({name: cells.get(name)}) %}{% endfor %}
        {% set about = dqrun._about_dbt_test(cells) if cells.get('_test') is mapping else checks[check] %}
        {% do rules.append(dqrun._parse_rule(dict(given, check_name=check), cells, about)) %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}

{#- A parsed rule has the seeds' columns, with codes in capitals and defaults filled in, and:

    id, step, cells                   `cells` is the row as it was written
    about                             what its check takes (_about); none if there is no such check
    operator, verdict_if_true, write  the parts of rule_script_type_code
    is_gating                         whether its failure holds the batch
    faults                            what is wrong with it so far -#}
{% macro _parse_rule(given, cells, about) %}
    {% set step, check = given.rule_process_step_code, given.check_name %}
    {% set type, level, nulls, code, extent = [
        given.rule_type_code, given.rule_level_code, given.null_policy, given.rule_script_type_code,
        given.rule_scope_code
    ] | map('default', '', true) | map('upper') | list %}
    {% set errors = [('rule_name', 'it is blank. Give the rule a name.') if not given.rule_name] %}
    {% for cell, written, codes in [
        ('rule_type_code', type, ['GATING', 'PASSIVE', 'DROP']),
        ('rule_level_code', level, ['COLUMN', 'TABLE', 'FILE', '']),
        ('null_policy', nulls, ['PASS', 'FAIL', '']),
        ('rule_scope_code', extent, ['BATCH', 'TABLE', '']),
        ('override_policy_code', dqrun._override_policy(given), ['ONE', 'TWO', 'NEVER']),
    ] if written not in codes %}
        {% set known = codes | select | join(' or ') %}
        {% do errors.append((cell, '"' ~ written ~ '" is not a known code. Use ' ~ known ~ '.')) %}
    {% endfor %}

    {% if about %}
        {% do errors.extend(dqrun._argument_errors(given, about)) %}
        {% set has_records = about.kind == 'row' or about.lists_findings or given.group_by %}
        {% if not level or (level == 'COLUMN' and not has_records) %}
            {% set level = 'COLUMN' if about.kind == 'row' or about.package == 'dbt'
                else 'FILE' if step == 'PRE_STAGE' else 'TABLE' %}
        {% endif %}
    {% else %}
        {% do errors.append(('check_name', 'there is no check "' ~ check ~ '". Use one of '
            ~ dqrun._built_in_checks() | sort | join(', ')
            ~ '; or write the macro dq_check_' ~ check ~ '(column, rule).')) %}
    {% endif %}

    {% set code = code or ('GE_P_F' if level == 'COLUMN' else 'GE_P_E') %}
    {% set is_code = modules.re.match('(?:COMP_THRE_VAL_)?(?:EQ|NE|GE|GT|LE|LT)_[PF]_[PFE]$', code) %}
    {% set operator, verdict_if_true, write = code[-6:].split('_') if is_code else [none, none, none] %}
    {% set written = given.threshold_pass_percent %}
    {% set is_lenient = type == 'DROP' and cells.get('_is_strict') is not sameas true %}
    {% set threshold = dqrun._percentage(written or ('0' if is_lenient else '100')) %}
    {{ return(dqrun._with_errors(dict(
        given, id=given.data_quality_rule_id, step=step, cells=cells, about=about, faults=[],
        rule_type_code=type, rule_level_code=level, null_policy=nulls or (about.nulls if about else none),
        rule_script_type_code='COMP_THRE_VAL_' ~ code[-6:], operator=operator, verdict_if_true=verdict_if_true,
        rule_scope_code=extent or 'BATCH', tags=dqrun._joined_tags(given.tags) if given.tags else none,
        override_policy_code=dqrun._override_policy(given), write=write,
        threshold_pass_percent=threshold or written, is_row_rule=about is not none and about.kind == 'row',
        is_gating=type == 'GATING' or (type == 'DROP' and written is not none)
    ), errors + [
        ('rule_script_type_code', '"' ~ code ~ '" is not a known code. Write COMP_THRE_VAL_, then EQ, NE, GE, GT, LE '
            ~ 'or LT, the verdict P or F, and what to store, P, F or E: COMP_THRE_VAL_GE_P_F.') if not is_code,
        ('threshold_pass_percent', '"' ~ written ~ '" is not a percentage. '
            ~ 'Write a number from 0 to 100, with at most 9 decimals.') if not threshold,
    ])) }}
{% endmacro %}

{#- From a cell with | or commas between its tags. Each is kept once. -#}
{% macro _joined_tags(cell) %}
    {{ return(modules.re.split('[|,]', cell) | map('trim') | select | unique | join('|') or none) }}
{% endmacro %}

{% macro _percentage(text) %}
    {% set number = modules.re.match('([0-9]{1,3}(?:[.,][0-9]{1,9})?|[.][0-9]{1,9})\\s*%?$', text) %}
    {% set plain = number and number.group(1).replace(',', '.') %}
    {{ return(plain if plain and plain | float <= 100 else none) }}
{% endmacro %}

{% macro _argument_errors(given, about) %}
    {% set step, check, errors = given.rule_process_step_code, given.check_name, [] %}
    {% for cell in ('check_value', 'min_value', 'max_value', 'group_by', 'row_filter', 'null_policy') %}
        {% if not given[cell] %}
            {% do errors.append((cell, 'it is blank, and ' ~ check ~ ' needs it. Fill it in.'))
                if cell in about.needs %}
        {% elif cell not in about.takes %}
            {% do errors.append((cell, check ~ ' does not take this argument. Clear the cell'
                ~ ('; it takes ' ~ about.takes | join(', ') if about.takes else '') ~ '.')) %}
        {% elif step == 'PRE_STAGE' and step in about.steps and cell in ('group_by', 'row_filter') %}
            {% do errors.append((cell,
                'there are no rows to select at PRE_STAGE. Clear the cell, or use POST_STAGE.')) %}
        {% endif %}
    {% endfor %}
    {% set is_drop = given.rule_type_code | upper == 'DROP' %}
    {% set only_batch = 'a DROP rule' if is_drop else 'a rule at PRE_STAGE' if step == 'PRE_STAGE'
        else check if about.is_of_batch %}
    {{ return(errors + [
        ('rule_scope_code', only_batch ~ ' is about the new rows alone. Clear the cell.')
            if only_batch and given.rule_scope_code | upper == 'TABLE',
        ('rule_process_step_code', check ~ ' cannot run at ' ~ step ~ '. Use ' ~ about.steps[0] ~ '.')
            if step not in about.steps,
        ('rule_type_code', check ~ ' does not judge single rows, so it cannot DROP them. Use GATING or PASSIVE.')
            if is_drop and about.kind != 'row',
    ]) }}
{% endmacro %}

{#- The check that a rule's cells name, however it is typed. -#}
{% macro _check_name(cells) %}{{ return((cells.get('check_name') or '').lower().replace(' ', '_')) }}{% endmacro %}

{#- The cells of the row rules, and of those whose kind is not known. -#}
{% macro _row_cells(cells) %}
    {% set of_rows = [] %}
    {% for rule in dqrun._parse_rules(cells) if rule.is_row_rule or not rule.about %}
        {% do of_rows.append(rule.cells) %}
    {% endfor %}
    {{ return(of_rows) }}
{% endmacro %}

{% macro _at_step(cells, step) %}
    {{ return(cells | selectattr('rule_process_step_code', 'eq', step) | list) }}
{% endmacro %}

{% macro _using_check(cells, name) %}
    {% set found = [] %}
    {% for each in cells if dqrun._check_name(each) == name %}{% do found.append(each) %}{% endfor %}
    {{ return(found) }}
{% endmacro %}
