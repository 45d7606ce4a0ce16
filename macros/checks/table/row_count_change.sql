{% macro _about_row_count_change() %}
    {{ return({
        'kind': 'table', 'columns': 'label', 'needs': ['max_value'], 'takes': ['check_value', 'group_by', 'row_filter'],
        'says': 'the number of rows must show {expected}',
    }) }}
{% endmacro %}

{% macro dq_check_row_count_change(column, rule) %}
    {% do rule.update(max_value=rule.max_value.rstrip('% ')) %}
    {% set percent = dqrun._amount(rule, 'max_value') %}
    {% set baseline = dqrun._choice(rule, ['previous_batch', 'previous_day'], default='previous_batch') %}
    {% if not percent %}{{ return({}) }}{% endif %}
    {% do rule.update(expected='a change of under ' ~ percent.text ~ '% from the ' ~ baseline.replace('_', ' ')) %}
    {% set day = rule.scope.processing_date - modules.datetime.timedelta(1) if baseline == 'previous_day' else none %}
    {% set sql -%}
{{ dqrun._volume_ctes(rule, 1, day) }}
select
    group_label as row_identifier,
    {{ dqrun._as_text('now.row_count', 'integer') }} || coalesce(' (was ' || {{ dqrun._as_text('past.row_count', 'integer') }} || ')', '') as data_value,
    case
        when past.row_count is null or now.row_count = past.row_count then 0
        when abs(now.row_count - past.row_count) * 100 < {{ percent.sql }} * past.row_count then 0
        else 1
    end as failed
from current_counts as now
left join past_counts as past on past.group_signature = now.group_signature
    {%- endset %}
    {{ return({'findings': sql}) }}
{% endmacro %}
