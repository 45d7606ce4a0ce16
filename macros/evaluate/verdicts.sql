{#- Has the warehouse compare each rule's pass percentage with its threshold, and sets `verdict`. Both sides are
    multiplied out in decimals, so nothing is rounded. No rows in scope count as 100%. -#}
{% macro _judge(rules, batch) %}
    {% for rule in rules %}{% do rule.update(fingerprint=dqrun._fingerprint(rule, batch)) %}{% endfor %}
    {% set sql -%}
with measured as (
{{ dqrun._select_values({
    'id': 'integer', 'pass_count': 'decimal(20,0)', 'fail_count': 'decimal(20,0)', 'operator': 'text',
    'verdict_if_true': 'text', 'threshold_pass_percent': 'decimal(12,9)', 'fingerprint': 'text',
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
        fingerprint,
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
{%- if batch.kind == 'GATE' %},
standing as (
    select fingerprint, max(override_id) as override_id
    from {{ dqrun._ledger('override') }}
    where expires_at > {{ dqrun._timestamp(dqrun._now()) }}
        and batch_id not in (select batch_id from {{ dqrun._ledger('batch') }} where state = 'ABANDONED')
    group by fingerprint
)
select id, verdict, case when verdict = 'F' then override_id end as carried_override_id
from judged
left join standing on standing.fingerprint = judged.fingerprint
{%- else %}
select id, verdict from judged
{%- endif %}
order by id
    {%- endset %}
    {% for rule, judged in zip(rules | sort(attribute='id'), dqrun._query(sql)) %}
        {% do rule.update(verdict=judged['verdict'], carried_override_id=judged.get('carried_override_id')) %}
    {% endfor %}
{% endmacro %}

{#- Identifies a failure, for an override to cover exactly that one. The passing rows are not part of it. -#}
{% macro _fingerprint(rule, batch) %}
    {{ return(local_md5(tojson([
        batch.data_source | lower, batch.relation_name, rule.id, rule.step, rule.rule_type_code, rule.check_name,
        (rule.data_name or '') | lower, rule.check_value, rule.min_value, rule.max_value, rule.group_by, rule.row_filter,
        rule.null_policy, rule.operator, rule.verdict_if_true, rule.threshold_pass_percent | float,
        rule.fail_count, rule.get('failure_hash'), rule.get('actual_value'),
    ]))) }}
{% endmacro %}
