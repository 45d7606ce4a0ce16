{#- `describe table` answers at once and needs no running warehouse, but tells of one table only. -#}
{% macro snowflake__dq_describe(relation) %}
    {% set found = [] %}
    {% for column in (adapter.get_columns_in_relation(relation) if dqrun._snowflake_path(relation) else []) %}
        {#- dbt takes the one number of any type for a length. An adapter that gives no collation may hide one. -#}
        {% do found.append({
            'name': column.name, 'type': column.dtype, 'size': column.char_size or column.numeric_precision or 0,
            'scale': column.numeric_scale or 0, 'is_collated': column.collation is not none,
        }) %}
    {% endfor %}
    {{ return(dqrun._snowflake_columns(found)) }}
{% endmacro %}

{% macro snowflake__dq_describe_all(relations) %}
    {% set selects, described = [], [] %}
    {% for relation in relations %}
        {% set path = dqrun._snowflake_path(relation) or [none, none, none] %}
        {% set select %}
            select
                {{ loop.index }} as place, ordinal_position, column_name as name, data_type as type,
                coalesce(character_maximum_length, numeric_precision, datetime_precision, 0) as size,
                coalesce(numeric_scale, 0) as scale, coalesce(collation_name, '') <> '' as is_collated
            from {{ relation.include(schema=false, identifier=false) }}.information_schema.columns
            where table_schema = {{ dqrun.literal(path[1]) }} and table_name = {{ dqrun.literal(path[2]) }}
        {% endset %}
        {% do selects.append(select) if path[0] %}
    {% endfor %}
    {% set rows = dqrun._query(selects | join('union all') ~ 'order by place, ordinal_position') if selects else [] %}
    {% for relation in relations %}
        {% do described.append(dqrun._snowflake_columns(rows | selectattr('place', 'eq', loop.index) | list)) %}
    {% endfor %}
    {{ return(described) }}
{% endmacro %}

{#- The database, schema and name as the catalog has them, or [] where they are no names. dbt does not quote them
    unless the project's `quoting` says so, and they may come from a rule's cell. -#}
{% macro _snowflake_path(relation) %}
    {% set part = '("(?:[^"]|"")+"|[A-Za-z_][A-Za-z0-9_$]*)' %}
    {% set parts = dqrun._fullmatch([part, part, part] | join('[.]'), relation | string) %}
    {% set path = [] %}
    {% for name in ([parts.group(1), parts.group(2), parts.group(3)] if parts else []) %}
        {% do path.append(name[1:-1].replace('""', '"') if name[0] == '"' else name.upper()) %}
    {% endfor %}
    {{ return(path) }}
{% endmacro %}

{#- What _describe gives, from a list of {name, type, size, scale, is_collated}. -#}
{% macro _snowflake_columns(found) %}
    {% set unordered = ['variant', 'object', 'array', 'map', 'vector', 'geography', 'geometry'] %}
    {% set names, columns = found | map(attribute='name') | list, [] %}
    {% for column in found %}
        {% set is_plain = dqrun._fullmatch('[A-Z_][A-Z0-9_$]*', column.name) and column.name.lower() not in names %}
        {% set type, sql_type = dqrun._snowflake_type(column.type.lower(), column.size | int, column.scale | int) %}
        {% do columns.append({
            'name': column.name.lower() if is_plain else column.name,
            'sql': dqrun.default__dq_identifiers([column.name])[0],
            'type': type, 'sql_type': sql_type, 'has_no_order': type.split('(')[0] in unordered,
            'is_collated': column.is_collated and column.type.lower() in ('text', 'varchar'),
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{#- [type, sql_type]. The precision of an integer is left out: Snowflake derives it from a select's constants, so it
    changes between builds, and a value that is too wide for it is an error, never rounded. -#}
{% macro _snowflake_type(name, size, scale) %}
    {% if name in ('timestamp_ntz', 'timestamp_ltz', 'timestamp_tz', 'time') %}
        {{ return(['timestamp with time zone' if name in ('timestamp_ltz', 'timestamp_tz') else name,
            name ~ '(' ~ size ~ ')']) }}
    {% endif %}
    {% set type = {
        'number': 'decimal(' ~ size ~ ',' ~ scale ~ ')' if scale else 'integer',
        'varchar': 'varchar(' ~ size ~ ')' if size and size < 16777216 else 'text',
        'float': 'double',
    }.get('varchar' if name == 'text' else name, name) %}
    {{ return([type, type]) }}
{% endmacro %}
