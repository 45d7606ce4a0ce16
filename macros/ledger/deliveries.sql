{#- What notices and sinks have still to be sent. Nothing is queued: pending is whatever the ledger has recorded and
    its `delivery` table has no delivered row for, so batches from `dbt build` need no Python to be found.

    Besides a row for each try, `delivery` holds:
      subject 'first use'       when a destination was first seen, which bounds how far back it is told
      destination 'problem'     a fault that made no batch: undelivered while it lasts, delivered once it is gone -#}

{% macro _first_use(destination) %}
    {% set found = dqrun._query('select recorded_at from ' ~ dqrun._ledger('delivery') ~ " where subject = 'first use' and destination = "
        ~ dqrun.literal(destination) ~ ' order by recorded_at limit 1') %}
    {% if found %}{{ return(found[0].recorded_at) }}{% endif %}
    {% set now = dqrun._now() %}
    {% do dqrun._api_record_deliveries([{'destination': destination, 'subject': 'first use', 'delivered': true, 'recorded_at': now}]) %}
    {{ return(now) }}
{% endmacro %}

{% macro _open_problems() %}
    {% set sql %}
        select subject, message, recorded_at
        from {{ dqrun._ledger('delivery') }} as opened
        where destination = 'problem' and not delivered and not exists (
            select 1 from {{ dqrun._ledger('delivery') }} as gone
            where gone.destination = 'problem' and gone.delivered and gone.subject = opened.subject
        )
        order by recorded_at
    {% endset %}
    {{ return(dqrun._query(sql)) }}
{% endmacro %}

{#- The events since a moment that a destination has not had, oldest first. `data_sources` are in lower case. -#}
{% macro _pending_events(destination, since, data_sources, for_sink) %}
    {% set sql %}
        with recent as (
            select * from {{ dqrun._ledger('batch') }} where recorded_at >= {{ dqrun._timestamp(since) }}
        ),
        chosen as (
            {{ "select batch_id, event_number from recent where state <> 'RUNNING'" if for_sink else dqrun._events_to_tell(since) }}
        ),
        events as (
            select
                recent.batch_id || ' ' || {{ dqrun._as_text('recent.event_number', 'integer') }} as subject,
                recent.batch_id, data_source, state, progress, reason, user_name, recorded_at
            from recent
            join chosen on chosen.batch_id = recent.batch_id and chosen.event_number = recent.event_number
            union all
            select batch_id || ' ' || min(override_id), batch_id, data_source, 'OVERRIDE', null, reason, overridden_by, overridden_at
            from {{ dqrun._ledger('override') }}
            where overridden_at >= {{ dqrun._timestamp(since) }}
            group by batch_id, data_source, reason, overridden_by, overridden_at
            {%- if not for_sink %}
            union all
            select subject, null, null, 'PROBLEM', null, message, null, recorded_at
            from {{ dqrun._ledger('delivery') }}
            where destination = 'problem' and not delivered and recorded_at >= {{ dqrun._timestamp(since) }}
            {%- endif %}
        )
        select * from events
        where (data_source is null or {{ dqrun._in_list('lower(data_source)', data_sources) if data_sources else 'true' }})
            and not exists (
                select 1 from {{ dqrun._ledger('delivery') }} as delivery
                where {{ dqrun._in_list('delivery.destination', [destination, 'problem']) }}
                    and delivery.delivered and delivery.subject = events.subject
            )
        order by recorded_at, subject
    {% endset %}
    {{ return(dqrun._query(sql)) }}
{% endmacro %}

{#- The batch events, of those in `recent`, that people hear of. -#}
{% macro _events_to_tell(since) %}
    {% set same_batch = 'select 1 from ' ~ dqrun._ledger('batch') ~ ' as earlier where earlier.batch_id = recent.batch_id and earlier.event_number < recent.event_number' %}
    select batch_id, event_number from recent
    where state in ('HELD_PRE_STAGE', 'HELD_POST_STAGE', 'PASSED', 'FAILED', 'ABANDONED')
        or (state = 'SUPERSEDED' and kind = 'FEED')
    union all
    {#- A step let the batch through. A resume or a retry records the same progress again. #}
    select batch_id, event_number from recent
    where state = 'RUNNING' and progress in ('READ', 'CHECKED') and not exists ({{ same_batch }} and earlier.progress = recent.progress)
    union all
    select batch_id, event_number from recent
    where state = 'PUBLISHED' and progress = 'PUBLISHED' and exists ({{ same_batch }} and earlier.state like 'HELD%')
    union all
    {#- A file that ends in an error may end the same way when it is tried again, as may a model on every build.
        Looking further back than `since` keeps the oldest repeat in the window from passing for the first. #}
    select batch_id, event_number
    from (
        select
            batch_id, event_number, state, ending,
            lag(ending) over (partition by data_source, relation_name, file_name order by recorded_at) as ending_before
        from (
            select
                batch_id, event_number, state, data_source, relation_name, file_name, recorded_at,
                state || replace(coalesce(reason, ''), batch_id, '') as ending
            from {{ dqrun._ledger('batch') }}
            where state not in ('RUNNING', 'SUPERSEDED', 'ABANDONED')
                and recorded_at >= {{ dqrun._timestamp(since - modules.datetime.timedelta(days=7)) }}
        ) as endings
    ) as in_turn
    where state = 'ERROR' and (ending_before is null or ending_before <> ending)
        {#- A batch in ERROR is recorded once more when a new one takes its file over. #}
        and not exists (
            select 1 from {{ dqrun._ledger('batch') }} as earlier
            where earlier.batch_id = in_turn.batch_id and earlier.event_number < in_turn.event_number
                and earlier.state = 'ERROR' and earlier.abandon_only
        )
{% endmacro %}

{#- A row for each column without any value, which in an empty table is every column. -#}
{% macro _empty_columns(batch_ids) %}
    {{ return(dqrun._query('select batch_id, column_name, row_count from ' ~ dqrun._ledger('column_statistics') ~ ' where '
        ~ dqrun._in_list('batch_id', batch_ids) ~ ' and present_count = 0 order by column_position')) }}
{% endmacro %}

{#- A batch's rows in the mart's view data_quality_<name>, as an agate table: there can be too many for Jinja's loops. -#}
{% macro _mart_rows(name, batch_id, rule_id=none) %}
    {% set sql = 'select * from (' ~ dqrun['_data_quality_' ~ name]() ~ ') as mart where batch_id = ' ~ dqrun.literal(batch_id)
        ~ ('' if rule_id is none else ' and data_quality_rule_id = ' ~ rule_id | int) %}
    {{ return(adapter.execute(sql, auto_begin=true, fetch=true)[1]) }}
{% endmacro %}
