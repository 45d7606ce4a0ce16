{% macro _about_strictly_between() %}{{ return(dqrun._about_between()) }}{% endmacro %}

{% macro dq_check_strictly_between(column, rule) %}{{ return(dqrun._in_range(column, rule, strict=true)) }}{% endmacro %}
