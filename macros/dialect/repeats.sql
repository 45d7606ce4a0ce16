{#- A condition that every row with a repeated value of an integer column meets, and few others; or none.

    Grouping by a key takes an entry for each row. Grouping by runs of 64 neighbouring keys, with a bit for each key, takes
    far fewer where keys are serial numbers, and a run has a repeat only if it has more rows than bits.
    Not on Spark, where it would double the time for keys that are hashes. -#}
{% macro _may_repeat(sql, rows) %}{{ return(adapter.dispatch('dq_may_repeat', 'dqrun')(sql, rows)) }}{% endmacro %}
{% macro default__dq_may_repeat(sql, rows) %}{{ return(none) }}{% endmacro %}

{% macro duckdb__dq_may_repeat(sql, rows) %}
    {{ return('(' ~ sql ~ ' >> 6) in (select ' ~ sql ~ ' >> 6 from ' ~ rows
        ~ ' group by 1 having count(*) > bit_count(bit_or(cast(1 as ubigint) << cast(' ~ sql ~ ' & 63 as ubigint))))') }}
{% endmacro %}

{% macro postgres__dq_may_repeat(sql, rows) %}
    {% set bits = 'cast(bit_or(cast(1 as bigint) << cast(' ~ sql ~ ' & 63 as integer)) as bit(64))' %}
    {#- Without the array, the planner expects the join to multiply the rows, and spends a second compiling for that. -#}
    {{ return('(' ~ sql ~ ' >> 6) in (select unnest(array(select ' ~ sql ~ ' >> 6 from ' ~ rows
        ~ ' group by 1 having count(*) > length(replace(cast(' ~ bits ~ " as text), '0', '')))))") }}
{% endmacro %}
