{#- Reading the ledger. The engine never reads the mart's views, which a selection may not have built. -#}

{% macro _current_batches() -%}
(
    select * from {{ dqrun._ledger('batch') }} as event
    where not exists (
        select 1 from {{ dqrun._ledger('batch') }} as later
        where later.batch_id = event.batch_id and later.event_number > event.event_number
    )
)
{%- endmacro %}

{#- A rule has a later revision when it was judged again at the moment of publishing. -#}
{% macro _current_summaries() -%}
(
    select
        summary.*,
        coalesce(summary.carried_override_id, accepted.override_id) as override_id,
        case
            when coalesce(summary.carried_override_id, accepted.override_id) is null then summary.verdict else 'O'
        end as current_verdict,
        summary.is_gating and summary.verdict = 'F'
            and coalesce(summary.carried_override_id, accepted.override_id) is null as is_blocking
    from {{ dqrun._ledger('summary') }} as summary
    left join (
        select batch_id, fingerprint, max(override_id) as override_id
        from {{ dqrun._ledger('override') }}
        group by batch_id, fingerprint
    ) as accepted on accepted.batch_id = summary.batch_id and accepted.fingerprint = summary.fingerprint
    where not exists (
        select 1 from {{ dqrun._ledger('summary') }} as later
        where later.batch_id = summary.batch_id and later.rule_id = summary.rule_id and later.step = summary.step
            and later.revision > summary.revision
    )
)
{%- endmacro %}

{% macro _batches(condition) %}
    {{ return(dqrun._query('select * from ' ~ dqrun._current_batches() ~ ' as batches where ' ~ condition ~ ' order by started_at')) }}
{% endmacro %}

{% macro _batches_by_id(batch_ids) %}{{ return(dqrun._batches(dqrun._in_list('batch_id', batch_ids))) }}{% endmacro %}

{% macro _batch(batch_id) %}
    {% set found = dqrun._batches('batch_id = ' ~ dqrun.literal(batch_id | trim | lower)) if dqrun._stored_format() is not none else [] %}
    {% if not found %}
        {% do dqrun._fail('There is no batch "' ~ batch_id ~ '" in target ' ~ target.name ~ '. `dqrun status` lists the batches.') %}
    {% endif %}
    {{ return(found[0]) }}
{% endmacro %}

{#- Every batch that is still open, and the latest others. -#}
{% macro _recent_batches(limit, data_source=none) %}
    {% if dqrun._stored_format() is none %}{{ return([]) }}{% endif %}
    {% set of_source = 'lower(data_source) = lower(' ~ dqrun.literal(data_source) ~ ')' if data_source else 'true' %}
    {% set condition %}
        {{ of_source }} and (progress <> 'DONE' or batch_id in (
            select batch_id from {{ dqrun._ledger('batch') }}
            where event_number = 1 and {{ of_source }}
            order by started_at desc limit {{ limit | int }}
        ))
    {% endset %}
    {{ return(dqrun._batches(condition)) }}
{% endmacro %}

{% macro _summaries(batch_ids) %}
    {{ return(dqrun._query('select * from ' ~ dqrun._current_summaries() ~ ' as summaries where '
        ~ dqrun._in_list('batch_id', batch_ids) ~ ' order by step desc, rule_id') if batch_ids else []) }}
{% endmacro %}

{#- The first stored failing records of each rule. -#}
{% macro _failing_records(batch_ids, limit) %}
    {% set sql %}
        select batch_id, rule_id, step, row_identifier, data_value
        from {{ dqrun._ledger('result') }}
        where {{ dqrun._in_list('batch_id', batch_ids) }} and outcome = 'F' and result_number between 1 and {{ limit | int }}
        order by rule_id, result_number
    {% endset %}
    {{ return(dqrun._query(sql)) }}
{% endmacro %}

{% macro _rejected_records(batch_id, limit) %}
    {{ return(dqrun._query('select * from ' ~ dqrun._ledger('rejected') ~ ' where batch_id = ' ~ dqrun.literal(batch_id)
        ~ ' order by line_number limit ' ~ limit | int)) }}
{% endmacro %}

{% macro _overrides(batch_ids) %}
    {% set of_batches = dqrun._in_list('batch_id', batch_ids) %}
    {% set sql %}
        select * from {{ dqrun._ledger('override') }}
        where {{ of_batches }}
            or override_id in (select carried_override_id from {{ dqrun._ledger('summary') }} where {{ of_batches }})
        order by overridden_at, rule_id
    {% endset %}
    {{ return(dqrun._query(sql)) }}
{% endmacro %}

{% macro _plan_of(batch) %}
    {{ return(fromjson(dqrun._query('select plan from ' ~ dqrun._ledger('plan') ~ ' where ' ~ dqrun._of_batch(batch))[0].plan)) }}
{% endmacro %}
