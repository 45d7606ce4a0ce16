{% macro postgres__dq_sifts_rows() %}{{ return(true) }}{% endmacro %}

{#- Each parallel worker would otherwise group the whole table for itself. -#}
{% macro postgres__dq_stores_lookups(is_large) %}{{ return(true) }}{% endmacro %}

{% macro postgres__dq_row_bytes_limit() %}{{ return(7900) }}{% endmacro %}

{% macro postgres__dq_may_repeat(sql, rows) %}
    {% set bits = 'cast(bit_or(cast(1 as bigint) << cast(' ~ sql ~ ' & 63 as integer)) as bit(64))' %}
    {#- Without the array, the planner expects the join to multiply the rows, and spends a second compiling it. -#}
    {{ return('(' ~ sql ~ ' >> 6) in (select unnest(array(select ' ~ sql ~ ' >> 6 from ' ~ rows
        ~ ' group by 1 having count(*) > length(replace(cast(' ~ bits ~ " as text), '0', '')))))") }}
{% endmacro %}
