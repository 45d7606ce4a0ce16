{#- The report's selects, by name. The runner streams them: a year of summaries is too much for Jinja. -#}

{#- The history: every open batch, and the latest `most` since a moment of each table of a data source. -#}
{% macro _report_history(since, most, data_source, with_values) %}
    {% if dqrun._stored_format() is none %}{{ return({}) }}{% endif %}
    {% set of_source = 'lower(data_source) = lower(' ~ dqrun.literal(data_source) ~ ')' if data_source else 'true' %}
    {#- The latest batch is kept however old it is: a feed that has gone quiet must not vanish. -#}
    {% set chosen -%}
(
    select * from (
        select
            batches.*,
            row_number() over (partition by lower(data_source), table_name order by started_at desc, batch_id) as recency,
            count(*) over (partition by lower(data_source)) as batches_of_source
        from {{ dqrun._current_batches() }} as batches
        where {{ of_source }}
    ) as ranked
    where progress <> 'DONE' or recency = 1 or (recency <= {{ most | int }} and started_at >= {{ dqrun._timestamp(since) }})
) as chosen
    {%- endset %}
    {#- The reason for an error or an unusable file may quote the data. -#}
    {% set reason = 'reason' if with_values else
        "case when state in ('ABANDONED', 'SUPERSEDED') or not (state = 'ERROR' or abandon_only) then reason end" %}

    {% set batches -%}
select
    batch_id, data_source, table_name, file_name, state, {{ dqrun._report_text(reason, 1000) }} as reason,
    {{ dqrun._report_text('left_out_reason') }} as left_out_reason, user_name, started_at, processing_date,
    rows_received, rows_published, rows_quarantined, rows_rejected, progress <> 'DONE' as is_open, recency, batches_of_source
from {{ chosen }}
    {%- endset %}

    {% set results -%}
select
    batch_id, case when is_blocking then 'B' else current_verdict end as outcome, pass_count, fail_count,
    rule_id, step, {{ dqrun._report_text('rule_name') }} as rule_name, {{ dqrun._report_text('rule_description') }} as rule_description,
    rule_type_code, check_name, data_name, cast(threshold_pass_percent as {{ dqrun._types().double }}) as threshold
from {{ dqrun._current_summaries() }} as summaries
where batch_id in (select batch_id from {{ chosen }})
order by step desc, rule_id
    {%- endset %}

    {% set overrides -%}
select
    override_id, batch_id, data_source, rule_id, step, {{ dqrun._report_text('reason', 1000) }} as reason,
    overridden_by, overridden_at, expires_at
from {{ dqrun._ledger('override') }}
where {{ of_source }}
order by overridden_at, rule_id
    {%- endset %}
    {{ return({'batches': batches, 'results': results, 'overrides': overrides}) }}
{% endmacro %}

{#- What is shown of some batches only. Without `with_values`, nothing from the data leaves the warehouse. -#}
{% macro _report_details(batch_ids, most, with_values) %}
    {% set of_batches = dqrun._in_list('batch_id', batch_ids) %}
    {% set summaries = '(select * from ' ~ dqrun._current_summaries() ~ ' as summaries where ' ~ of_batches ~ ') as summary' %}
    {% set actual = 'actual_value' if with_values else "case when check_name = 'row_count' and group_by is null then actual_value end" %}
    {% set may_show = with_values | lower %}

    {% set measures -%}
select
    batch_id, step, rule_id, {{ dqrun._report_text('expected_value') }} as expected,
    {{ dqrun._report_text(actual, 1000) }} as actual, override_id
from {{ summaries }}
    {%- endset %}

    {% set failing -%}
select
    result.batch_id, result.step, result.rule_id,
    {{ dqrun._report_text('row_identifier') }} as row_identifier, {{ dqrun._report_text('data_value') }} as data_value
from (
    select * from {{ dqrun._ledger('result') }}
    where {{ may_show }} and {{ of_batches }} and outcome = 'F' and result_number between 1 and {{ most.rows | int }}
) as result
join {{ summaries }}
    on summary.batch_id = result.batch_id and summary.rule_id = result.rule_id and summary.step = result.step
        and summary.revision = result.revision
order by result.result_number
    {%- endset %}

    {% set rejected -%}
select
    batch_id, line_number, column_name,
    {{ dqrun._report_text('reason', shown=with_values) }} as reason,
    {{ dqrun._report_text('original_text', shown=with_values) }} as original_text
from (
    select rejected.*, row_number() over (partition by batch_id order by line_number, column_name) as place
    from {{ dqrun._ledger('rejected') }} as rejected
    where {{ of_batches }}
) as ranked
where place <= {{ most.rows | int }}
order by place
    {%- endset %}

    {% set columns -%}
select
    batch_id, column_name, data_type, row_count, present_count, column_count,
    {{ dqrun._report_text('min_value', shown=with_values) }} as min_value,
    {{ dqrun._report_text('max_value', shown=with_values) }} as max_value,
    case when {{ may_show }} then mean_value end as mean_value,
    case when {{ may_show }} then stddev_value end as stddev_value
from {{ dqrun._ledger('column_statistics') }}
where {{ of_batches }} and column_position <= {{ most.columns | int }}
order by column_position
    {%- endset %}

    {% set groups -%}
select batch_id, group_by, {{ dqrun._report_text('group_value') }} as group_value, row_count, group_count
from (
    select
        counted.*,
        row_number() over (partition by batch_id order by row_count desc, {{ dqrun._by_code_point('group_value') }} nulls last) as place,
        count(*) over (partition by batch_id) as group_count
    from {{ dqrun._ledger('group_statistics') }} as counted
    where {{ may_show }} and {{ of_batches }}
) as ranked
where place <= {{ most.rows | int }}
order by place
    {%- endset %}
    {{ return({'measures': measures, 'failing': failing, 'rejected': rejected, 'columns': columns, 'groups': groups}) }}
{% endmacro %}

{#- Text cut to a length, with an ellipsis where it was cut. -#}
{% macro _report_text(sql, length=300, shown=true) %}
    {% if not shown %}{{ return('cast(null as ' ~ dqrun._types().get('text', 'text') ~ ')') }}{% endif %}
    {{ return(dqrun._valid_text('case when length(' ~ sql ~ ') > ' ~ length ~ ' then substr(' ~ sql ~ ', 1, ' ~ length ~ ") || '…' else " ~ sql ~ ' end')) }}
{% endmacro %}
