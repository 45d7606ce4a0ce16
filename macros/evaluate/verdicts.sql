{#- A judged rule is a measured one with its `verdict`, P or F, the `fingerprint` of its failure, and the
    `carried_override_id` of an override that still covers that failure. -#}
{% macro _judge(rules, scope) %}
    {% set verdicts = dqrun._query(dqrun._select_verdicts(rules)) | map(attribute='verdict') | list %}
    {% set hashes = {} %}
    {% for rule, verdict in zip(rules, verdicts) if verdict == 'F' and rule.is_gating and scope.batch.kind == 'GATE' %}
        {% do hashes.update({rule.id: dqrun._hash_failure(rule)}) %}
    {% endfor %}
    {% set standing, judged = dqrun._standing_overrides(scope.batch) if hashes else [], [] %}
    {% for rule, verdict in zip(rules, verdicts) %}
        {% set prints, covering = [], [none] %}
        {% for hash in hashes.get(rule.id, [rule.failure_hash]) %}
            {% do prints.append(dqrun._fingerprint(rule, hash)) %}
        {% endfor %}
        {% for override in standing
            if rule.id in hashes and override.fingerprint.split() | select('in', prints) | list %}
            {% do covering.append(override.override_id) %}
        {% endfor %}
        {% do judged.append(dict(rule, verdict=verdict, fingerprint=prints | join(' '),
            carried_override_id=covering[-1])) %}
    {% endfor %}
    {{ return(judged) }}
{% endmacro %}

{#- The warehouse compares each rule's pass percentage with its threshold. Both sides are multiplied out in decimals,
    so nothing is rounded. No rows in scope count as 100%. -#}
{% macro _select_verdicts(rules) -%}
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
{%- endmacro %}
