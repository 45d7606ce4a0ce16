{% macro _about_min() %}{{ return(dqrun._about_aggregates('the lowest {columns} must be {expected}')) }}{% endmacro %}

{% macro dq_check_min(column, rule) %}{{ return(dqrun._compare_extreme(column, rule, 'min')) }}{% endmacro %}

{% macro _compare_extreme(column, rule, function) %}
    {% do dqrun._require_kind(rule, ['integer', 'decimal', 'double', 'date', 'timestamp', 'text'], 'a number, date, timestamp or text') %}
    {% set kind = rule.columns[0].kind %}
    {% set ordered = dqrun._by_code_point(column) if kind == 'text' else column %}
    {{ return(dqrun._compare_aggregate(rule, function ~ '(' ~ dqrun._if_in_scope(rule, ordered) ~ ')', kind)) }}
{% endmacro %}
