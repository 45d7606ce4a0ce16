{% macro _about_groups_present() %}
    {{ return({'kind': 'table', 'needs': ['check_value'], 'takes': ['row_filter'], 'lists_findings': true, 'says': '{columns} must have {expected}'}) }}
{% endmacro %}

{% macro dq_check_groups_present(column, rule) %}
    {% set items = dqrun._typed_list(rule) %}
    {% do rule.update(expected='a row for each of ' ~ items | map(attribute='text') | join(', ')) %}
    {% set sql -%}
select label as row_identifier, case when found is null then 'missing' else 'present' end as data_value,
    case when found is null then 1 else 0 end as failed
from (values {% for item in items %}({{ dqrun.literal(item.text) }}, {{ item.sql }}){{ ', ' if not loop.last }}{% endfor %}) as listed (label, wanted)
left join (
    select distinct {{ dqrun._as_listed(rule.columns[0], not items | rejectattr('is_day') | list) }} as found from {{ dqrun._rows_in_scope(rule) }}
) as present on found = wanted
    {%- endset %}
    {{ return({'findings': sql}) }}
{% endmacro %}
