{#- A prepared rule for people: what it asks, what follows when it is not met, and its SQL. -#}
{% macro _describe_rule(rule) %}
    {% set described = {
        'rule_id': rule.id, 'rule_name': rule.rule_name, 'rule_type': rule.rule_type_code, 'step': rule.step,
        'check_name': rule.check_name, 'says': none, 'consequence': none, 'sql': none,
    } %}
    {% if not rule.faults %}
        {% do described.update(says=dqrun._word_demand(rule), consequence=dqrun._word_consequence(rule), sql=dqrun._sql_of_rule(rule)) %}
    {% endif %}
    {{ return(described) }}
{% endmacro %}

{% macro _word_demand(rule) %}
    {% set fills = {
        '{columns}': dqrun._split_list(rule.data_name) | join(', ') or 'each row',
        '{expected}': rule.expected or rule.check_value or rule.max_value or '',
    } %}
    {% set parts = [] %}
    {% for part in modules.re.split('([{][a-z]+[}])', rule.about.says) %}{% do parts.append(fills.get(part, part)) %}{% endfor %}
    {% set is_plain_about_nulls = rule.check_name == 'not_null' or (rule.about.kind != 'row' and not rule.cells.get('null_policy')) %}
    {{ return((parts | join | trim).replace('must be not ', 'must not be ', 1)
        ~ (', for each ' ~ dqrun._split_list(rule.group_by) | join(' and ') if rule.group_by else '')
        ~ (', where ' ~ rule.row_filter if rule.row_filter else '')
        ~ ('' if is_plain_about_nulls else '; a NULL fails' if rule.null_policy == 'FAIL' else '; a NULL passes')) }}
{% endmacro %}

{% macro _word_consequence(rule) %}
    {% set fails_at = rule.operator if rule.verdict_if_true == 'F'
        else {'EQ': 'NE', 'NE': 'EQ', 'GE': 'LT', 'GT': 'LE', 'LE': 'GT', 'LT': 'GE'}[rule.operator] %}
    {% set words = {'EQ': 'exactly', 'NE': 'anything but', 'GE': 'at least', 'GT': 'more than', 'LE': 'at most', 'LT': 'fewer than'} %}
    {% set threshold = rule.threshold_pass_percent | float %}
    {% set condition = 'on any failure' if fails_at in ('LT', 'NE') and threshold == 100
        else 'when ' ~ words[fails_at] ~ ' ' ~ ('%.9f' % threshold).rstrip('0').rstrip('.') ~ '% pass' %}
    {% set is_check = rule.scope.batch.kind == 'CHECK' %}
    {% set stops = ('fails the check ' if is_check else 'holds the batch ') ~ condition %}
    {% if rule.rule_type_code == 'DROP' and not is_check %}
        {{ return('sends failing rows to quarantine' ~ (', and ' ~ stops if rule.is_gating else '')) }}
    {% endif %}
    {{ return(stops if rule.is_gating else 'only records failing rows' if rule.rule_type_code == 'DROP' else 'only records, and is marked as failed ' ~ condition) }}
{% endmacro %}

{#- The rule alone, as a select of its failing rows or of its findings. None at PRE_STAGE, which has no table to read. -#}
{% macro _sql_of_rule(rule) %}
    {% if rule.step == 'PRE_STAGE' or not rule.test %}{{ return(none) }}{% endif %}
    {% if rule.about.kind == 'row' %}
        {{ return('with flagged as (\n' ~ dqrun._flagged_rows([rule], rule.scope) ~ '\n)\nselect * from flagged where ' ~ rule.outcome ~ ' = 1') }}
    {% endif %}
    {{ return(rule.test.get('findings') or rule.test.get('counts') or dqrun._per_group(rule, rule.test).findings) }}
{% endmacro %}
