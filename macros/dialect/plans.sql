{#- Where a warehouse needs help to run a scan of many rows well. None of this changes a result. -#}

{#- Whether what a rule works out from the whole table, to join back to its rows, is better stored first. -#}
{% macro _stores_lookups(is_large) %}{{ return(adapter.dispatch('dq_stores_lookups', 'dqrun')(is_large)) }}{% endmacro %}
{% macro default__dq_stores_lookups(is_large) %}{{ return(false) }}{% endmacro %}

{#- Each parallel worker would otherwise group the whole table for itself. -#}
{% macro postgres__dq_stores_lookups(is_large) %}{{ return(true) }}{% endmacro %}

{#- Spark broadcasts a table that it knows to be small. To join a subquery, it shuffles every column of every row. -#}
{% macro spark__dq_stores_lookups(is_large) %}{{ return(is_large) }}{% endmacro %}

{#- Drops the lookups that a scan left when it died. A transaction leaves none. -#}
{% macro _drop_lookups(batch) %}{% do adapter.dispatch('dq_drop_lookups', 'dqrun')(batch) %}{% endmacro %}
{% macro default__dq_drop_lookups(batch) %}{% endmacro %}

{% macro spark__dq_drop_lookups(batch) %}
    {% for table in dqrun._spark_tables_like(dqrun._work_table(batch, 'lookup_*').identifier) %}{% do dqrun._drop_table(table) %}{% endfor %}
{% endmacro %}

{#- _create_table_as, for a select that evaluates many rules on each row. -#}
{% macro _create_scan_table(relation, select, durable) %}
    {% do adapter.dispatch('dq_create_scan_table', 'dqrun')(relation, select, durable) %}
{% endmacro %}
{% macro default__dq_create_scan_table(relation, select, durable) %}{% do dqrun._create_table_as(relation, select, durable) %}{% endmacro %}

{% macro spark__dq_create_scan_table(relation, select, durable) %}
    {#- From about 40 rules, Spark generates a method of over 8,000 bytes, which Java interprets and never compiles.
        With this limit it generates small ones instead. A limit that the user has set is left alone. -#}
    {% set setting = 'spark.sql.codegen.hugeMethodLimit' %}
    {% set is_default = dqrun._query('set ' ~ setting)[0].value == '65535' %}
    {% if is_default %}{% do dqrun._execute('set ' ~ setting ~ ' = 8000') %}{% endif %}
    {% do dqrun._create_table_as(relation, select, durable) %}
    {% if is_default %}{% do dqrun._execute('reset ' ~ setting) %}{% endif %}
{% endmacro %}

{#- Whether the failures of many rules are better taken from the scan's table in one pass than in a select each. -#}
{% macro _expands_rows() %}{{ return(adapter.dispatch('dq_expands_rows', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_expands_rows() %}{{ return(false) }}{% endmacro %}

{#- Each select would be a job with a shuffle of its own. -#}
{% macro spark__dq_expands_rows() %}{{ return(true) }}{% endmacro %}

{#- Follows a table in a from clause. Repeats its row for each of `cases`, {when, values}, that holds for it,
    with those values in the columns `names`. Needed only where _expands_rows. -#}
{% macro _expand(names, cases) %}{{ return(adapter.dispatch('dq_expand', 'dqrun')(names, cases)) }}{% endmacro %}
{% macro default__dq_expand(names, cases) %}{% do dqrun._fail('The ' ~ adapter.type() ~ ' dialect has no dq_expand.') %}{% endmacro %}

{% macro spark__dq_expand(names, cases) -%}
lateral view inline(array_compact(array(
    {%- for case in cases %}
    case when {{ case.when }} then named_struct(
        {%- for name, value in zip(names, case['values']) %}'{{ name }}', {{ value }}{{ ', ' if not loop.last }}{% endfor -%}
    ) end{{ ',' if not loop.last }}
    {%- endfor %}
))) _dq_expanded as {{ names | join(', ') }}
{%- endmacro %}

{#- The most bytes that a stored row may take, or none. -#}
{% macro _row_bytes_limit() %}{{ return(adapter.dispatch('dq_row_bytes_limit', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_row_bytes_limit() %}{{ return(none) }}{% endmacro %}
{% macro postgres__dq_row_bytes_limit() %}{{ return(7900) }}{% endmacro %}
