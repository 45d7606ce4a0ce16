{% macro _about_sum() %}{{ return(dqrun._about_aggregates('the sum of {columns} must be {expected}')) }}{% endmacro %}

{% macro dq_check_sum(column, rule) %}
    {% do dqrun._require_number(rule) %}
    {% set is_double = rule.columns[0].kind == 'double' %}
    {% set amount = dqrun._exact_amount(rule) %}
    {% if is_double %}{% do rule.update(digits=[26, 12]) %}{% endif %}
    {#- Not coalesce: a sum that overflows may be NULL, and must fail. -#}
    {% set total = 'case when count(' ~ amount ~ ') = 0 then ' ~ ('0.0' if is_double else '0') ~ ' else ' ~ dqrun._sum(amount, rule.columns[0].kind) ~ ' end' %}
    {% if rule.columns[0].kind == 'decimal' and dqrun._nan('decimal') %}
        {#- One NaN or infinity makes the sum so, which must fail whatever the bounds. -#}
        {% set total = 'case when abs(' ~ total ~ ') < 1e150 then ' ~ total ~ ' end' %}
    {% endif %}
    {{ return(dqrun._compare_aggregate(rule, dqrun._unless_out_of_range(rule, total), 'decimal', trim_zeros=is_double)) }}
{% endmacro %}

{#- Doubles are added as the decimals that they print as: otherwise 0.1 + 0.2 would not be 0.3. -#}
{% macro _exact_amount(rule) %}
    {% set column = rule.columns[0] %}
    {% if column.kind != 'double' %}{{ return(dqrun._if_in_scope(rule, column.value)) }}{% endif %}
    {{ return(dqrun._if_in_scope(rule, 'case when abs(' ~ column.value ~ ') < 1e20 then cast(' ~ column.text ~ ' as decimal(38, 12)) end')) }}
{% endmacro %}

{#- NaN, infinity and huge doubles have no such decimal. The aggregate is then NULL, which fails. -#}
{% macro _unless_out_of_range(rule, aggregate) %}
    {% set column = rule.columns[0] %}
    {% if column.kind != 'double' %}{{ return(aggregate) }}{% endif %}
    {% set beyond = dqrun._if_in_scope(rule, 'case when abs(' ~ column.value ~ ') >= 1e20 then 1 end') %}
    {{ return('case when count(' ~ beyond ~ ') = 0 then ' ~ aggregate ~ ' end') }}
{% endmacro %}
