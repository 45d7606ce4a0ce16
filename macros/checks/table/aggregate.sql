{% macro _about_aggregate() %}
    {{ return({
        'kind': 'table', 'columns': 'label', 'needs': ['check_value'], 'takes': ['group_by', 'row_filter', 'null_policy'],
        'sql_cells': ['check_value'], 'nulls': 'FAIL', 'says': 'the table must meet {expected}',
    }) }}
{% endmacro %}

{% macro dq_check_aggregate(column, rule) %}
    {% set condition = dqrun._trusted_condition(rule, 'check_value') %}
    {% do dqrun._probe(rule, 'check_value', condition, is_aggregate=true) %}
    {% do rule.update(expected=rule.check_value) %}
    {% set test = {'actual': condition, 'kind': 'boolean', 'passes': 'coalesce(_dq_actual, ' ~ (rule.null_policy == 'PASS') | lower ~ ')'} %}
    {#- A filter cannot be put inside the user's aggregates, so it takes a pass of its own. -#}
    {{ return(dqrun._per_group(rule, test) if rule.groups or rule.filter else test) }}
{% endmacro %}
