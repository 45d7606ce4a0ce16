{#- Spark broadcasts a table that it knows to be small. To join a subquery, it shuffles every column of every row. -#}
{% macro spark__dq_stores_lookups(is_large) %}{{ return(is_large) }}{% endmacro %}

{% macro spark__dq_drop_lookups(batch) %}
    {% for table in dqrun._spark_tables_like(dqrun._work_table(batch, 'lookup_*').identifier) %}
        {% do dqrun._drop_table(table) %}
    {% endfor %}
{% endmacro %}

{% macro spark__dq_create_scan_table(relation, select, durable) %}
    {#- From about 40 rules, Spark generates a method of over 8,000 bytes, which Java interprets and never compiles.
        With this limit it generates small ones instead. A limit that the user has set is left alone. -#}
    {% set setting = 'spark.sql.codegen.hugeMethodLimit' %}
    {% set is_default = dqrun._query('set ' ~ setting)[0].value == '65535' %}
    {% if is_default %}{% do dqrun._execute('set ' ~ setting ~ ' = 8000') %}{% endif %}
    {% do dqrun._create_table_as(relation, select, durable) %}
    {% if is_default %}{% do dqrun._execute('reset ' ~ setting) %}{% endif %}
{% endmacro %}

{#- Each select would be a job with a shuffle of its own. -#}
{% macro spark__dq_expands_rows() %}{{ return(true) }}{% endmacro %}

{% macro spark__dq_expand(names, cases) -%}
lateral view inline(array_compact(array(
    {%- for case in cases %}
    case when {{ case.when }} then named_struct(
        {%- for name, value in zip(names, case['values']) -%}
            '{{ name }}', {{ value }}{{ ', ' if not loop.last }}
        {%- endfor -%}
    ) end{{ ',' if not loop.last }}
    {%- endfor %}
))) _dq_expanded as {{ names | join(', ') }}
{%- endmacro %}
