{% macro _about_max() %}{{ return(dqrun._about_aggregates('the highest {columns} must be {expected}')) }}{% endmacro %}

{% macro dq_check_max(column, rule) %}{{ return(dqrun._compare_extreme(column, rule, 'max')) }}{% endmacro %}
