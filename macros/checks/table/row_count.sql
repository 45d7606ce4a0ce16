{% macro _about_row_count() %}
    {{ return(dict(dqrun._about_aggregates('the number of rows must be {expected}', 'label'), steps=['POST_STAGE', 'PRE_STAGE'])) }}
{% endmacro %}

{% macro dq_check_row_count(column, rule) %}
    {% set actual = rule.scope.batch.rows_received | string if rule.step == 'PRE_STAGE' else 'count(' ~ dqrun._if_in_scope(rule, '1') ~ ')' %}
    {{ return(dqrun._compare_aggregate(rule, actual, 'integer')) }}
{% endmacro %}
