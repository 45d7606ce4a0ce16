{% macro _about_row_count_anomaly() %}
    {{ return({
        'kind': 'table', 'columns': 'label', 'needs': ['max_value'], 'takes': ['group_by', 'row_filter'],
        'says': 'the number of rows must be {expected}',
    }) }}
{% endmacro %}

{#- The baseline is the last 30 accepted batches, and under 3 are none. The spread is at least one row: where most
    batches had the same count it would be 0, and a single row more would be an anomaly. -#}
{% macro dq_check_row_count_anomaly(column, rule) %}
    {% set deviations = dqrun._amount(rule, 'max_value') %}
    {% if not deviations %}{{ return({}) }}{% endif %}
    {% do rule.update(expected='within ' ~ deviations.text ~ ' deviations of the usual count') %}
    {% set sql -%}
{{ dqrun._volume_ctes(rule, 30) }},
usual as (
    {{ dqrun._median_and_spread('past_counts', 'group_signature', 'cast(row_count as ' ~ dqrun._types().double ~ ')') }}
)
select
    group_label as row_identifier,
    {{ dqrun._as_text('row_count', 'integer') }}
        || case when sample_size >= 3 then ' (usually ' || {{ dqrun._as_text('centre', 'double') }} || ')' else '' end as data_value,
    case when sample_size >= 3 and abs(row_count - centre) > {{ deviations.sql }} * greatest(spread, 1) then 1 else 0 end as failed
from current_counts
left join usual on usual.group_signature = current_counts.group_signature
    {%- endset %}
    {{ return({'findings': sql}) }}
{% endmacro %}
