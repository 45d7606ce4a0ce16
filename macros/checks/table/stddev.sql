{% macro _about_stddev() %}{{ return(dqrun._about_aggregates('the sample standard deviation of {columns} must be {expected}')) }}{% endmacro %}

{% macro dq_check_stddev(column, rule) %}{{ return(dqrun._compare_statistic(rule, 'stddev_samp(' ~ dqrun._exact_amount(rule) ~ ')')) }}{% endmacro %}
