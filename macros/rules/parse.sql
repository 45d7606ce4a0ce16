{#- A rule: its cells under their seed names with the defaults filled in, and `faults`, what is wrong with them. -#}
{% macro _parse_rule(cells) %}
    {% set rule = {'id': cells['data_quality_rule_id'], 'step': cells['rule_process_step_code'], 'cells': cells, 'faults': []} %}
    {#- A steward's own column, such as `volume` or `items`, stays in `cells`, where the engine cannot take it for its own. -#}
    {% for table in dqrun._rule_table_columns().values() %}
        {% for name in table['required'] + table['optional'] %}{% do rule.update({name: cells.get(name)}) %}{% endfor %}
    {% endfor %}
    {% for cell in ('rule_type_code', 'rule_level_code', 'rule_script_type_code', 'null_policy') if rule[cell] %}
        {% do rule.update({cell: rule[cell].upper()}) %}
    {% endfor %}
    {% for cell, codes in [
        ('rule_type_code', ['GATING', 'PASSIVE', 'DROP']),
        ('rule_level_code', ['COLUMN', 'TABLE', 'FILE', none]),
        ('null_policy', ['PASS', 'FAIL', none]),
    ] if rule[cell] not in codes %}
        {% do dqrun._fault(rule, cell, '"' ~ (rule[cell] or '') ~ '" is not a known code. Use ' ~ codes | select | join(' or ') ~ '.') %}
    {% endfor %}
    {% if not rule.rule_name %}{% do dqrun._fault(rule, 'rule_name', 'it is blank. Give the rule a name.') %}{% endif %}

    {% do rule.update(check_name=dqrun._check_name(rule)) %}
    {% do rule.update(about=dqrun._describe_check(rule.check_name)) %}
    {% if rule.about %}
        {% do dqrun._check_arguments(rule) %}
        {% do dqrun._default_level(rule) %}
    {% else %}
        {% do dqrun._fault(rule, 'check_name', 'there is no check "' ~ rule.check_name ~ '". Use one of '
            ~ dqrun._check_names() | join(', ') ~ '; or write the macro dq_check_' ~ rule.check_name ~ '(column, rule).') %}
    {% endif %}
    {% do dqrun._parse_verdict(rule) %}
    {{ return(rule) }}
{% endmacro %}

{% macro _check_arguments(rule) %}
    {% set about = rule.about %}
    {% for cell in ('check_value', 'min_value', 'max_value', 'group_by', 'row_filter', 'null_policy') %}
        {% if rule[cell] and cell not in about['takes'] %}
            {% do dqrun._fault(rule, cell, rule.check_name ~ ' does not take this argument. Clear the cell'
                ~ ('; it takes ' ~ about.takes | join(', ') if about.takes else '') ~ '.') %}
        {% elif not rule[cell] and cell in about['needs'] %}
            {% do dqrun._fault(rule, cell, 'it is blank, and ' ~ rule.check_name ~ ' needs it. Fill it in.') %}
        {% endif %}
    {% endfor %}
    {% if rule.step not in about.steps %}
        {% do dqrun._fault(rule, 'rule_process_step_code', rule.check_name ~ ' cannot run at ' ~ rule.step ~ '. Use ' ~ about.steps[0] ~ '.') %}
    {% elif rule.step == 'PRE_STAGE' %}
        {% for cell in ('group_by', 'row_filter') if rule[cell] and cell in about.takes %}
            {% do dqrun._fault(rule, cell, 'there are no rows to select at PRE_STAGE. Clear the cell, or use POST_STAGE.') %}
        {% endfor %}
    {% endif %}
    {% if rule.rule_type_code == 'DROP' and about.kind != 'row' %}
        {% do dqrun._fault(rule, 'rule_type_code', rule.check_name ~ ' does not judge single rows, so it cannot DROP them. Use GATING or PASSIVE.') %}
    {% endif %}
    {% do rule.update(null_policy=rule.null_policy or about.nulls) %}
{% endmacro %}

{% macro _default_level(rule) %}
    {% set has_records = rule.about.kind == 'row' or rule.about.lists_findings or rule.group_by %}
    {% if not rule.rule_level_code or (rule.rule_level_code == 'COLUMN' and not has_records) %}
        {% do rule.update(rule_level_code='COLUMN' if rule.about.kind == 'row' else 'FILE' if rule.step == 'PRE_STAGE' else 'TABLE') %}
    {% endif %}
{% endmacro %}

{% macro _parse_verdict(rule) %}
    {% set code = rule.rule_script_type_code or ('GE_P_F' if rule.rule_level_code == 'COLUMN' else 'GE_P_E') %}
    {% set parts = dqrun._fullmatch('(?:COMP_THRE_VAL_)?(EQ|NE|GE|GT|LE|LT)_([PF])_([PFE])', code) %}
    {% if parts %}
        {% do rule.update(operator=parts.group(1), verdict_if_true=parts.group(2), write=parts.group(3),
            rule_script_type_code='COMP_THRE_VAL_' ~ code.replace('COMP_THRE_VAL_', '')) %}
    {% else %}
        {% do dqrun._fault(rule, 'rule_script_type_code', '"' ~ code ~ '" is not a known code. Write COMP_THRE_VAL_, then '
            ~ 'EQ, NE, GE, GT, LE or LT, the verdict P or F, and what to store, P, F or E: COMP_THRE_VAL_GE_P_F.') %}
    {% endif %}

    {% set written = rule.threshold_pass_percent %}
    {% set is_drop = rule.rule_type_code == 'DROP' %}
    {% set percent = dqrun._fullmatch('([0-9]{1,3}(?:[.,][0-9]{1,9})?|[.][0-9]{1,9})\\s*%?', written or ('0' if is_drop else '100')) %}
    {% if percent and percent.group(1).replace(',', '.') | float <= 100 %}
        {% do rule.update(threshold_pass_percent=percent.group(1).replace(',', '.')) %}
    {% else %}
        {% do dqrun._fault(rule, 'threshold_pass_percent', '"' ~ written ~ '" is not a percentage. Write a number from 0 to 100, with at most 9 decimals.') %}
    {% endif %}
    {% do rule.update(is_gating=rule.rule_type_code == 'GATING' or (is_drop and written is not none)) %}
{% endmacro %}

{#- The check that a rule's cells name, however it is typed. -#}
{% macro _check_name(cells) %}{{ return((cells.get('check_name') or '').lower().replace(' ', '_')) }}{% endmacro %}

{% macro _using_check(cells, name) %}
    {% set found = [] %}
    {% for each in cells if dqrun._check_name(each) == name %}{% do found.append(each) %}{% endfor %}
    {{ return(found) }}
{% endmacro %}
