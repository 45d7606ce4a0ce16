{#- Where a table could not take a column, or would change its values. -#}

{#- Why a table that has the columns `existing` cannot be given one of a described type, or none. -#}
{% macro _why_not_added(type, relation, existing) %}
    {{ return(adapter.dispatch('dq_why_not_added', 'dqrun')(type, relation, existing)) }}
{% endmacro %}
{% macro default__dq_why_not_added(type, relation, existing) %}{{ return(none) }}{% endmacro %}

{% macro spark__dq_why_not_added(type, relation, existing) %}
    {% if 'struct<' in type and dqrun._sql_errors(['select cast(null as ' ~ type ~ ')'])[0] %}
        {{ return('a described type does not quote the names of its fields') }}
    {% endif %}
    {% set unknown_to_hive = modules.re.compile('\\b(timestamp_ntz|interval|variant)\\b') %}
    {% if existing and unknown_to_hive.search(type) and not unknown_to_hive.search(existing | map(attribute='type') | join(' '))
        and dqrun._query('set spark.sql.catalogImplementation')[0].value == 'hive' and dqrun._spark_storage(relation).format == 'parquet' %}
        {{ return('a Hive metastore cannot give a table its first ' ~ type ~ ' column') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{#- Why no table could hold a feed's columns, or none. Until `is_proven` by a table, its rows count as full. -#}
{% macro _why_not_stored(columns, is_proven) %}
    {{ return(adapter.dispatch('dq_why_not_stored', 'dqrun')(columns, is_proven)) }}
{% endmacro %}
{% macro default__dq_why_not_stored(columns, is_proven) %}{{ return(none) }}{% endmacro %}

{% macro postgres__dq_why_not_stored(columns, is_proven) %}
    {% for column in columns if column.name in ('tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid') %}
        {{ return('PostgreSQL keeps the name ' ~ column.name ~ ' for a system column. Spell it ' ~ column.name
            ~ '_ under `columns` in dqrun.yml, which still matches the header') }}
    {% endfor %}
    {#- The least that a row takes when no value is NULL. It starts with a header, a map of NULLs and its batch id. -#}
    {% set sizes = {'integer': 8, 'double': 8, 'timestamp': 8, 'date': 4, 'boolean': 1} %}
    {% set row = namespace(bytes=56 + (columns | length) // 8) %}
    {% for column in columns %}
        {% set size = sizes.get(column.kind) %}
        {% set row.bytes = (row.bytes + 2 * size - 1) // size * size if size
            else row.bytes + (5 if column.kind == 'decimal' else 2) %}
    {% endfor %}
    {% if columns | length >= 1600 or row.bytes > 8160 and not is_proven %}
        {{ return('a row in PostgreSQL holds at most 1,600 columns and 8,160 bytes, and this one needs '
            ~ (columns | length + 1) ~ ' and ' ~ row.bytes ~ '. Declare fewer columns, or short values as text') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{#- The types of a relation's columns, in order, as SQL spells them. A described type may say less. -#}
{% macro _sql_types(relation, columns) %}
    {{ return(adapter.dispatch('dq_sql_types', 'dqrun')(relation, columns) if columns else []) }}
{% endmacro %}
{% macro default__dq_sql_types(relation, columns) %}
    {% set types = dict(dqrun._types(), integer='int') %}
    {% set spelt = [] %}
    {% for column in columns %}{% do spelt.append(types.get(column.type, column.type)) %}{% endfor %}
    {{ return(spelt) }}
{% endmacro %}

{% macro duckdb__dq_sql_types(relation, columns) %}
    {{ return(dqrun._query('select data_type from duckdb_columns() where ' ~ dqrun._duckdb_is(relation)
        ~ ' order by column_index') | map(attribute='data_type') | list) }}
{% endmacro %}

{% macro postgres__dq_sql_types(relation, columns) %}
    {{ return(dqrun._query('select format_type(atttypid, atttypmod) as data_type from pg_attribute where attrelid = '
        ~ dqrun._postgres_oid(relation) ~ ' and attnum > 0 and not attisdropped order by attnum'
    ) | map(attribute='data_type') | list) }}
{% endmacro %}

{#- A cast between two of those types. With `or_null`, a value that has none gives NULL or an error that _sql_errors
    finds. Where a warehouse would confuse values rather than cast them, all give NULL. -#}
{% macro _cast(sql, from_type, to_type, or_null=false) %}
    {{ return(adapter.dispatch('dq_cast', 'dqrun')(sql, from_type, to_type, or_null)) }}
{% endmacro %}
{% macro default__dq_cast(sql, from_type, to_type, or_null) %}
    {{ return(('try_cast(' if or_null else 'cast(') ~ sql ~ ' as ' ~ to_type ~ ')') }}
{% endmacro %}

{% macro postgres__dq_cast(sql, from_type, to_type, or_null) %}
    {{ return('cast(' ~ sql ~ ' as ' ~ to_type ~ ')') }}
{% endmacro %}

{% macro spark__dq_cast(sql, from_type, to_type, or_null) %}
    {#- Spark matches the fields of a struct by position. -#}
    {% set is_struct = 'struct<' in from_type or 'struct<' in to_type %}
    {{ return(dqrun.default__dq_cast('null' if is_struct else sql, from_type, to_type, or_null)) }}
{% endmacro %}
