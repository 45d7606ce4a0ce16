{#- How BigQuery writes values and names, and what it says of its tables. -#}

{% macro bigquery__dq_literals(values) %}
    {#- Two quotes are two strings here, and a string cannot span lines. -#}
    {% set literals = [] %}
    {% for value in values %}
        {% do literals.append('null' if value is none else "'" ~ (value | string).replace('\\', '\\\\')
            .replace("'", "\\'").replace('\n', '\\n').replace('\r', '\\r').replace('\x00', '\\x00') ~ "'") %}
    {% endfor %}
    {{ return(literals) }}
{% endmacro %}

{% macro bigquery__dq_literal_pattern() %}
    {{ return("'''(?:[^\\\\]|\\\\.)*?'''|'(?:[^'\\\\]|\\\\.)*'") }}
{% endmacro %}

{% macro bigquery__dq_identifiers(names) %}
    {% set quoted = [] %}
    {% for name in names %}
        {% set escaped = name.replace('\\', '\\\\').replace('`', '\\`').replace('\n', '\\n').replace('\r', '\\r') %}
        {% do quoted.append('`' ~ escaped ~ '`') %}
    {% endfor %}
    {{ return(quoted) }}
{% endmacro %}

{#- There is no VALUES. The first row names the columns, and gives a type to its NULLs, which would be integers. -#}
{% macro bigquery__dq_values(rows, names, alias) -%}
(select * from unnest([
    struct(
        {%- for value, name in zip(rows[0], names) -%}
            {{ 'cast(null as string)' if value == 'null' else value }} as {{ name }}{{ ', ' if not loop.last }}
        {%- endfor -%}
    )
    {%- for row in rows[1:] %},
    struct({{ row | join(', ') }})
    {%- endfor %}
])) as {{ alias }}
{%- endmacro %}

{#- The API's record of a table, or none. Asking costs nothing, where a query of the information schema is billed. -#}
{% macro _bigquery_table(relation) %}
    {#- The API answers a name that nothing can have with an error. -#}
    {% set is_name = dqrun._fullmatch('[A-Za-z0-9_]+', relation.schema)
        and dqrun._fullmatch('[^!-,./:-@\\[-^`{-~]+', relation.identifier) %}
    {{ return(adapter.get_bq_table(relation) if is_name else none) }}
{% endmacro %}

{% macro bigquery__dq_describe(relation) %}
    {% set table, columns = dqrun._bigquery_table(relation), [] %}
    {% for field in (table.to_api_repr().get('schema', {}).get('fields', []) if table else []) %}
        {% set type = dqrun._bigquery_field_type(field) %}
        {% set standard_names = {
            'TIMESTAMP': 'timestamp with time zone', 'NUMERIC': 'numeric(38,9)', 'BIGNUMERIC': 'bignumeric(76,38)',
        } %}
        {% do columns.append({
            'name': field.name, 'type': standard_names.get(type, type.lower()), 'sql_type': type,
            'is_collated': true if field.get('collation') else false,
            'has_no_order': type.startswith(('ARRAY', 'STRUCT', 'JSON', 'GEOGRAPHY')),
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{#- A field of the API in SQL. In upper case, so that TIMESTAMP is not taken for dqrun's type of that name. -#}
{% macro _bigquery_field_type(field) %}
    {% set members = [] %}
    {% for member in field.get('fields') or [] %}
        {% do members.append(dqrun._identifier(member.name) ~ ' ' ~ dqrun._bigquery_field_type(member)) %}
    {% endfor %}
    {% set name = {'INTEGER': 'INT64', 'FLOAT': 'FLOAT64', 'BOOLEAN': 'BOOL'}.get(field.type, field.type) %}
    {% set type = 'STRUCT<' ~ members | join(', ') ~ '>' if members
        else 'RANGE<' ~ field.rangeElementType.type ~ '>' if name == 'RANGE'
        else name ~ '(' ~ field.precision ~ ',' ~ field.get('scale', 0) ~ ')' if field.get('precision')
        else name ~ '(' ~ field.maxLength ~ ')' if field.get('maxLength') else name %}
    {{ return('ARRAY<' ~ type ~ '>' if field.get('mode') == 'REPEATED' else type) }}
{% endmacro %}

{#- For a table that requires a filter on its partitions, one that every row meets; or none. -#}
{% macro _bigquery_partition_filter(table, alias) %}
    {% set partitioning = table and (table.time_partitioning or table.range_partitioning) %}
    {% if not partitioning or not table.require_partition_filter %}{{ return(none) }}{% endif %}
    {% set column = alias ~ '.' ~ dqrun._identifier(partitioning.field or '_PARTITIONTIME') %}
    {{ return('(' ~ column ~ ' is null or ' ~ column ~ ' is not null)') }}
{% endmacro %}

{% macro bigquery__dq_all_rows(relation) %}
    {% set table = dqrun._bigquery_table(relation) %}
    {% set filter = dqrun._bigquery_partition_filter(table, '_dq_table') %}
    {#- A name that a table shares with one of its columns would mean the whole row. -#}
    {% set names = table.schema | map(attribute='name') | map('lower') | list if table else [] %}
    {{ return('(select * from ' ~ relation ~ ' as _dq_table' ~ (' where ' ~ filter if filter else '') ~ ')'
        if filter or relation.identifier | lower in names else relation | string) }}
{% endmacro %}

{#- Each statement is a job of its own, and a transaction cannot hold one that makes a table. -#}
{% macro bigquery__dq_has_transactions() %}{{ return(false) }}{% endmacro %}

{% macro bigquery__dq_keeps_session() %}{{ return(false) }}{% endmacro %}

{% macro bigquery__dq_is_metered() %}{{ return(true) }}{% endmacro %}
