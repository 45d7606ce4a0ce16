{% macro dq_check_max(column, rule) %}{{ return(dqrun.dq_check_min(column, rule, function='max')) }}{% endmacro %}
