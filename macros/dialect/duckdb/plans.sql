{% macro duckdb__dq_sifts_rows() %}{{ return(true) }}{% endmacro %}

{% macro duckdb__dq_may_repeat(sql, rows) %}
    {{ return('(' ~ sql ~ ' >> 6) in (select ' ~ sql ~ ' >> 6 from ' ~ rows
        ~ ' group by 1 having count(*) > bit_count(bit_or(cast(1 as ubigint) << cast(' ~ sql
        ~ ' & 63 as ubigint))))') }}
{% endmacro %}
