{#- Has the warehouse compare each rule's pass percentage with its threshold, and sets `verdict`. Both sides are
    multiplied out in decimals, so nothing is rounded. No rows in scope count as 100%. -#}
{% macro _judge(rules) %}
    {% set sql -%}
with measured as (
{{ dqrun._select_values({
    'id': 'integer', 'pass_count': 'decimal(20,0)', 'fail_count': 'decimal(20,0)', 'operator': 'text',
    'verdict_if_true': 'text', 'threshold_pass_percent': 'decimal(12,9)',
}, rules) }}
),
sides as (
    select
        measured.*,
        case when pass_count + fail_count = 0 then 100 else pass_count * 100 end as achieved,
        threshold_pass_percent * greatest(pass_count + fail_count, 1) as required
    from measured
),
judged as (
    select
        id,
        case
            when case operator
                when 'EQ' then achieved = required
                when 'NE' then achieved <> required
                when 'GE' then achieved >= required
                when 'GT' then achieved > required
                when 'LE' then achieved <= required
                when 'LT' then achieved < required
            end = (verdict_if_true = 'P') then 'P'
            else 'F'
        end as verdict
    from sides
)
select id, verdict from judged
order by id
    {%- endset %}
    {% for rule, judged in zip(rules | sort(attribute='id'), dqrun._query(sql)) %}
        {% do rule.update(verdict=judged['verdict']) %}
    {% endfor %}
{% endmacro %}
