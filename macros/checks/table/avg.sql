{% macro _about_avg() %}{{ return(dqrun._about_aggregates('the average of {columns} must be {expected}')) }}{% endmacro %}

{% macro dq_check_avg(column, rule) %}
    {% set kind = 'decimal' if rule.columns[0].kind == 'double' else rule.columns[0].kind %}
    {{ return(dqrun._compare_statistic(rule, dqrun._average(dqrun._exact_amount(rule), kind))) }}
{% endmacro %}

{#- To 9 decimals, below which warehouses differ in how they round. Through text, because their casts from a double
    keep different numbers of digits. -#}
{% macro _compare_statistic(rule, aggregate) %}
    {% do dqrun._require_number(rule) %}
    {% set statistic = 'cast(' ~ aggregate ~ ' as ' ~ dqrun._types().double ~ ')' %}
    {% set actual = dqrun._unless_out_of_range(rule, 'cast(' ~ dqrun._as_text(statistic, 'double') ~ ' as decimal(38, 9))') %}
    {{ return(dqrun._compare_aggregate(rule, actual, 'decimal', trim_zeros=true)) }}
{% endmacro %}
