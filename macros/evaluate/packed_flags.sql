{#- Where a table has no room for a column per rule, all the flags of a row are one text: |3|7-| says that rule 3
    fails, that the row is out of the scope of rule 7, and that the others pass. -#}

{% macro _packs_flags(rule_count, scope) %}
    {% set limit = dqrun._row_bytes_limit() %}
    {#- A long value takes up to 24 bytes in its row, and a flag 4. -#}
    {{ return(limit is not none and not scope.offline
        and 24 * scope.stored_columns | length + 4 * rule_count > limit) }}
{% endmacro %}

{% macro _packed(rules) -%}
'|' || array_to_string(array[
    {%- for rule in rules %}
        {{ rule.comment }} case {{ dqrun._flag(rule) }} when 0 then null when 1 then '{{ rule.id }}' else '
        {{- rule.id }}-' end{{ ',' if not loop.last }}
    {%- endfor %}
    ], '|') || '|'
{%- endmacro %}

{% macro _unpacked(rule) %}
    {{ return("case when _dq_flags like '%|" ~ rule.id ~ "|%' then 1 "
        ~ "when _dq_flags not like '%|" ~ rule.id ~ "-|%' then 0 end") }}
{% endmacro %}
