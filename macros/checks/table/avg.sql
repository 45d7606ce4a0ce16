{% macro _about_avg() %}{{ return(dqrun._about_aggregates('the average of {columns} must be {expected}')) }}{% endmacro %}

{% macro dq_check_avg(column, rule) %}{{ return(dqrun._compare_statistic(rule, 'avg')) }}{% endmacro %}

{#- To 9 decimals, below which warehouses differ in how they round. Through text, because their casts from a double
    keep different numbers of digits. -#}
{% macro _compare_statistic(rule, function) %}
    {% do dqrun._require_number(rule) %}
    {% set statistic = 'cast(' ~ function ~ '(' ~ dqrun._exact_amount(rule) ~ ') as ' ~ dqrun._types().double ~ ')' %}
    {% set actual = dqrun._unless_out_of_range(rule, 'cast(' ~ dqrun._as_text(statistic, 'double') ~ ' as decimal(38, 9))') %}
    {{ return(dqrun._compare_aggregate(rule, actual, 'decimal', trim_zeros=true)) }}
{% endmacro %}
