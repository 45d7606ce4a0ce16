{% macro dq_check_layout(column, rule) %}
    {% set batch, fault = rule.scope.batch, rule.scope.get('file_fault') %}
    {#- A fault of the whole file fails every record, and fails even when there is none. -#}
    {% set failed = [batch.rows_received, 1] | max if fault else batch.rows_rejected %}
    {% set sql = 'select ' ~ (0 if fault else batch.rows_received - failed) ~ ' as pass_count, ' ~ failed
        ~ ' as fail_count, ' ~ dqrun.literal(fault or batch.rows_received) ~ ' as actual_value' %}
    {{ return(dqrun._test(rule, 'the declared columns and types', counts=sql)) }}
{% endmacro %}
