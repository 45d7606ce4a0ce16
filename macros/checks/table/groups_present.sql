{% macro dq_check_groups_present(column, rule) %}
    {% set listed = dqrun._typed_list(rule) %}
    {% set found = dqrun._as_listed(rule.columns[0], not listed.entries | rejectattr('next_day') | list) %}
    {% set sql -%}
select label as row_identifier, case when found is null then 'missing' else 'present' end as data_value,
    case when found is null then 1 else 0 end as failed
from (values
    {%- for entry in listed.entries %} ({{ dqrun.literal(entry.text) }}, {{ entry.sql }}){{ ',' if not loop.last }}
    {%- endfor %}) as listed (label, wanted)
left join (select distinct {{ found }} as found from {{ dqrun._rows_in_scope(rule) }}) as present on found = wanted
    {%- endset %}
    {{ return(dqrun._test(rule, 'a row for each of ' ~ listed.words, findings=sql, errors=listed.errors)) }}
{% endmacro %}
