{% macro dq_check_row_count_change(column, rule) %}
    {% set percent = dqrun._amount(dict(rule, max_value=rule.max_value.rstrip('% '))) %}
    {% set baseline = dqrun._choice(rule, ['previous_batch', 'previous_day'], default='previous_batch') %}
    {% set day = rule.scope.processing_date - modules.datetime.timedelta(1) if baseline.word == 'previous_day'
        else none %}
    {% set history = dqrun._volume_history(rule, 1, day) %}
    {% set sql -%}
{{ history.ctes }}
select
    group_label as row_identifier,
    {{ dqrun._as_text('now.row_count', 'integer') }}
        || coalesce(' (was ' || {{ dqrun._as_text('past.row_count', 'integer') }} || ')', '') as data_value,
    case
        when past.row_count is null or now.row_count = past.row_count then 0
        when abs(now.row_count - past.row_count) * 100 < {{ percent.sql }} * past.row_count then 0
        else 1
    end as failed
from current_counts as now
left join past_counts as past on past.group_signature = now.group_signature
    {%- endset %}
    {{ return(dqrun._test(
        rule, 'a change of under ' ~ percent.text ~ '% from the ' ~ baseline.word.replace('_', ' '),
        findings=sql, volume=history.volume, errors=percent.errors + baseline.errors
    )) }}
{% endmacro %}
