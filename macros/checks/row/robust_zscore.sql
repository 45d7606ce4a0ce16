{% macro dq_check_robust_zscore(column, rule) %}
    {{ return(dqrun._within_deviations(rule, 'median', dqrun._median_and_spread('amounts', 'block', 'amount'))) }}
{% endmacro %}

{#- 1.4826 scales the median absolute deviation to the standard deviation of a normal distribution. -#}
{% macro _median_and_spread(rows, block, amount) -%}
select medians.{{ block }}, max(centre) as centre, count(*) as sample_size,
        1.4826 * percentile_cont(0.5) within group (order by abs({{ amount }} - centre)) as spread
    from {{ rows }}
    join (
        select {{ block }}, percentile_cont(0.5) within group (order by {{ amount }}) as centre
        from {{ rows }} group by {{ block }}
    ) as medians on medians.{{ block }} = {{ rows }}.{{ block }}
    group by medians.{{ block }}
{%- endmacro %}
