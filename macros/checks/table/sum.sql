{% macro _about_sum() %}{{ return(dqrun._about_aggregates('the sum of {columns} must be {expected}')) }}{% endmacro %}

{% macro dq_check_sum(column, rule) %}
    {% do dqrun._require_number(rule) %}
    {% set is_double = rule.columns[0].kind == 'double' %}
    {{ return(dqrun._compare_aggregate(rule, 'coalesce(sum(' ~ dqrun._exact_amount(rule) ~ '), ' ~ ('0.0' if is_double else '0') ~ ')', 'decimal', trim_zeros=is_double)) }}
{% endmacro %}

{#- Doubles are added as the decimals that they print as: otherwise 0.1 + 0.2 would not be 0.3. -#}
{% macro _exact_amount(rule) %}
    {% set column = rule.columns[0] %}
    {{ return(dqrun._if_in_scope(rule, 'cast(' ~ column.text ~ ' as decimal(38, 12))' if column.kind == 'double' else column.sql)) }}
{% endmacro %}
