{% macro dq_check_strictly_between(column, rule) %}
    {{ return(dqrun.dq_check_between(column, rule, strict=true)) }}
{% endmacro %}
