{% macro dq_check_not_in_set(column, rule) %}
    {{ return(dqrun.dq_check_in_set(column, rule, negated=true)) }}
{% endmacro %}
