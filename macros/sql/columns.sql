{#- A column is {name, type, kind, sql, value, text}: `sql` is its quoted name, `value` is what rules compare
    (timestamps in UTC, text by code point), and `text` is the value as stored in results. -#}

{% macro _columns_of(relation) %}{{ return(dqrun._columns(dqrun._describe(relation))) }}{% endmacro %}

{% macro _columns(described) %}
    {% set columns = [] %}
    {% for column in described %}
        {% set kind = dqrun._kind_of(column.type) %}
        {% set sql = dqrun._identifier(column.name) %}
        {% set value = dqrun._as_utc(sql) if kind == 'timestamp' and 'with time zone' in column.type
            else dqrun._by_code_point(sql) if kind == 'text' and ' collate ' in column.type else sql %}
        {% do columns.append({
            'name': column.name, 'type': column.type, 'kind': kind, 'sql': sql, 'value': value,
            'text': dqrun._other_as_text(sql, column.type) if kind == 'other' else dqrun._as_text(value, kind),
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{% macro _kind_of(type) %}
    {% set kinds = {
        'text': 'text|string|varchar|char|character|character varying|bpchar',
        'integer': 'u?(tiny|small|big|huge)?int(eger)?|int[248]',
        'decimal': 'decimal|numeric',
        'double': 'double|double precision|float[48]?|real',
        'boolean': 'bool|boolean',
        'date': 'date',
        'timestamp': 'datetime|timestamp[a-z_ ]*',
    } %}
    {% set name = modules.re.sub(' ?[(][0-9, ]*[)]| collate \\w+', '', type.lower()) %}
    {% for kind, pattern in kinds.items() if modules.re.fullmatch(pattern, name) %}{{ return(kind) }}{% endfor %}
    {{ return('other') }}
{% endmacro %}

{#- The column of that name in any letter case, or none. An exact match wins. -#}
{% macro _find_column(columns, name) %}
    {% set found = [] %}
    {% set lower_name = name.lower() %}
    {% for column in columns if column['name'].lower() == lower_name %}
        {% if column['name'] == name %}{{ return(column) }}{% endif %}
        {% do found.append(column) %}
    {% endfor %}
    {{ return(found[0] if found else none) }}
{% endmacro %}

{#- Columns that a setting such as `key` names. A missing one is an error. -#}
{% macro _named_columns(columns, names, setting) %}
    {% set found = [] %}
    {% for name in (dqrun._split_list(names) if names is string else names or []) %}
        {% set column = dqrun._find_column(columns, name) %}
        {% if not column %}
            {% do dqrun._fail(setting ~ ' names the column "' ~ name ~ '", which is not there. Use one of: '
                ~ columns | map(attribute='name') | join(', ') ~ '.') %}
        {% endif %}
        {% do found.append(column) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{% macro _column_definitions(columns) %}
    {% set types = dqrun._types() %}
    {% set definitions = [] %}
    {% for name, type in columns.items() %}
        {% do definitions.append(dqrun._identifier(name) ~ ' ' ~ types.get(type, type)) %}
    {% endfor %}
    {{ return(definitions | join(', ')) }}
{% endmacro %}

{#- Several columns as one text for people: a|b. -#}
{% macro _label_of(columns) %}
    {% if columns | length == 1 %}{{ return(columns[0].text) }}{% endif %}
    {% set parts = [] %}
    {% for column in columns %}{% do parts.append('coalesce(' ~ column.text ~ ", '')") %}{% endfor %}
    {{ return(parts | join(" || '|' || ") if parts else dqrun._as_text('null', 'text')) }}
{% endmacro %}

{#- Several columns as one text that is never NULL and differs whenever a value does. Joins on it can be hashed,
    which joins on `is not distinct from` cannot on PostgreSQL. -#}
{% macro _signature_of(columns) %}
    {% set parts = [] %}
    {% for column in columns %}
        {% do parts.append("coalesce(replace(" ~ column.text ~ ", '|', '|-'), '|?')") %}
    {% endfor %}
    {{ return(parts | join(" || '|+' || ") if parts else "''") }}
{% endmacro %}

{#- By kind, so that text is varchar and integer is bigint. A decimal's precision and scale count where they are given. -#}
{% macro _has_type(column, type) %}
    {% set kind = dqrun._kind_of(type) %}
    {% if kind == 'other' %}{{ return(type == column.type) }}{% endif %}
    {% set digits = modules.re.findall('[0-9]+', type) if kind == 'decimal' else [] %}
    {{ return(kind == column.kind and digits == modules.re.findall('[0-9]+', column.type)[:digits | length]) }}
{% endmacro %}

{#- [before the point, after it]: the most digits that an integer or decimal column can have. -#}
{% macro _digits_of(column) %}
    {% set given = modules.re.findall('[0-9]+', column.type) | map('int') | list if column.kind == 'decimal' else [] %}
    {{ return([given[0] - given[1], given[1]] if given | length == 2 else [20, 0]) }}
{% endmacro %}
