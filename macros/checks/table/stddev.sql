{% macro dq_check_stddev(column, rule) %}
    {{ return(dqrun._compare_statistic(rule, 'stddev_samp(' ~ dqrun._exact_amount(rule) ~ ')')) }}
{% endmacro %}
