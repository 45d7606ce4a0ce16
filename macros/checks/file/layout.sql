{% macro _about_layout() %}
    {{ return({'kind': 'file', 'steps': ['PRE_STAGE'], 'columns': 'label', 'says': 'the file must have {expected}'}) }}
{% endmacro %}

{% macro dq_check_layout(column, rule) %}
    {% set batch = rule.scope.batch %}
    {% set fault = rule.scope.get('file_fault') %}
    {% do rule.update(expected='the declared columns and types') %}
    {#- A fault of the whole file fails every record, and fails even when there is none. -#}
    {% set failed = [batch.rows_received, 1] | max if fault else batch.rows_rejected %}
    {{ return({'counts': 'select ' ~ (0 if fault else batch.rows_received - failed) ~ ' as pass_count, ' ~ failed ~ ' as fail_count, '
        ~ dqrun.literal(fault or batch.rows_received) ~ ' as actual_value'}) }}
{% endmacro %}
