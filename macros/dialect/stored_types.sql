{#- Where a table could not take a column, or would change its values. -#}

{#- Why a table that has the columns `existing` cannot be given one of a described type, or none. -#}
{% macro _why_not_added(type, relation, existing) %}
    {{ return(adapter.dispatch('dq_why_not_added', 'dqrun')(type, relation, existing)) }}
{% endmacro %}
{% macro default__dq_why_not_added(type, relation, existing) %}{{ return(none) }}{% endmacro %}

{#- Why no table could hold a feed's columns, or none. Until `is_proven` by a table, its rows count as full. -#}
{% macro _why_not_stored(columns, is_proven) %}
    {{ return(adapter.dispatch('dq_why_not_stored', 'dqrun')(columns, is_proven)) }}
{% endmacro %}
{% macro default__dq_why_not_stored(columns, is_proven) %}{{ return(none) }}{% endmacro %}

{#- A cast between two sql_types. With `or_null`, a value that has none gives NULL or an error that _sql_errors
    finds. Where a warehouse would confuse values rather than cast them, all give NULL. -#}
{% macro _cast(sql, from_type, to_type, or_null=false) %}
    {{ return(adapter.dispatch('dq_cast', 'dqrun')(sql, from_type, to_type, or_null)) }}
{% endmacro %}
{% macro default__dq_cast(sql, from_type, to_type, or_null) %}
    {{ return(('try_cast(' if or_null else 'cast(') ~ sql ~ ' as ' ~ to_type ~ ')') }}
{% endmacro %}
