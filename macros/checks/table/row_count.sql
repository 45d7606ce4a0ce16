{% macro dq_check_row_count(column, rule) %}
    {% set actual = rule.scope.batch.rows_received | string if rule.step == 'PRE_STAGE'
        else 'count(' ~ dqrun._if_in_scope(rule, '1') ~ ')' %}
    {{ return(dqrun._compare_aggregate(rule, actual, 'integer')) }}
{% endmacro %}
