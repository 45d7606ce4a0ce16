{#- A column is a dict of:

    name, type  as the warehouse describes them
    sql_type    its exact type, as a cast or a definition must spell it
    base, kind  the type that its values are read as, such as the one under a domain, and dqrun's word for that
    sql         its quoted name
    value       what rules compare: of the base type, timestamps in UTC, and text without the column's collation
    text        the value as stored in results
    comparable  what to join, group and sort by: the value, or its text where the type cannot be compared -#}

{% macro _columns_of(relation) %}{{ return(dqrun._columns(dqrun._describe(relation))) }}{% endmacro %}

{% macro _columns(described) %}
    {% set columns, kinds, as_text = [], {}, {} %}
    {% set quoted = dqrun._identifiers(described | map(attribute='name')) if described else [] %}
    {% for column in described %}
        {% set base = column.get('base') or column.type %}
        {% do kinds.update({base: dqrun._kind_of(base)}) if base not in kinds %}
        {% set kind, sql = kinds[base], column.get('sql') or quoted[loop.index0] %}
        {% do as_text.update({kind: dqrun._as_text('{}', kind)}) if kind not in as_text %}
        {% set value = sql if base == column.type else 'cast(' ~ sql ~ ' as ' ~ base ~ ')' %}
        {% set value = dqrun._as_utc(value) if kind == 'timestamp' and 'with time zone' in base
            else dqrun._without_collation(value) if kind == 'text' and column.get('is_collated') else value %}
        {% set text = dqrun._other_as_text(sql, base) if kind == 'other' else as_text[kind].replace('{}', value) %}
        {% set has_collated_parts = kind == 'other' and column.get('is_collated') %}
        {% set text = dqrun._without_collation(text) if has_collated_parts else text %}
        {% do columns.append({
            'name': column.name, 'type': column.type, 'base': base, 'kind': kind, 'sql': sql, 'value': value,
            'text': text, 'comparable': text if has_collated_parts or column.get('has_no_order') else value,
            'sql_type': column.get('sql_type') or column.type,
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{% macro _kind_of(type) %}
    {% set kinds = {
        'text': 'text|string|varchar|char|character|character varying|bpchar',
        'integer': 'u?(tiny|small|big|huge)?int(eger)?|int[248]|int64',
        'decimal': 'decimal|numeric|bignumeric',
        'double': 'double|double precision|float[48]?|float64|real',
        'boolean': 'bool|boolean',
        'date': 'date',
        'timestamp': 'datetime|timestamp[a-z_ ]*',
    } %}
    {% set name = modules.re.sub(' ?[(][0-9, ]*[)]| collate \\w+', '', type.lower()) %}
    {% for kind, pattern in kinds.items() if modules.re.match('(?:' ~ pattern ~ ')$', name) %}
        {{ return(kind) }}
    {% endfor %}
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
    {% set definitions, types = [], dqrun._types_of(columns) %}
    {% for name, type in zip(dqrun._identifiers(columns), columns.values()) %}
        {% do definitions.append(name ~ ' ' ~ types[type]) %}
    {% endfor %}
    {{ return(definitions | join(', ')) }}
{% endmacro %}

{#- {type: the warehouse's spelling} for the types of `columns`, which is {name: type}. -#}
{% macro _types_of(columns) %}
    {% set types = {} %}
    {% for type in columns.values() | unique %}{% do types.update({type: dqrun._type(type)}) %}{% endfor %}
    {{ return(types) }}
{% endmacro %}

{#- Several columns as one text for people: a|b. -#}
{% macro _label_of(columns) %}
    {% if columns | length == 1 %}{{ return(columns[0].text) }}{% endif %}
    {% set parts = [] %}
    {% for column in columns %}{% do parts.append('coalesce(' ~ column.text ~ ", '')") %}{% endfor %}
    {{ return(parts | join(" || '|' || ") if parts else dqrun._as_text('null', 'text')) }}
{% endmacro %}

{#- The same with their names: id=7, amount=NULL. PostgreSQL allows a function 100 arguments. -#}
{% macro _named_values(columns) %}
    {% set parts, calls = [], [] %}
    {% for column in columns %}
        {% do parts.append(dqrun.literal(('' if loop.first else ', ') ~ column.name ~ '=')
            ~ ', coalesce(' ~ column.text ~ ", 'NULL')") %}
    {% endfor %}
    {% for some in parts | batch(40) %}{% do calls.append('concat(' ~ some | join(', ') ~ ')') %}{% endfor %}
    {{ return(calls | join(' || ')) }}
{% endmacro %}

{#- The terms of a group by. They include the column itself where they can, as a rule's own SQL may name it. -#}
{% macro _group_terms(columns) %}
    {% set terms = [] %}
    {% for column in columns %}
        {% do terms.append(column.sql if column.comparable == column.value else column.comparable) %}
        {% if column.kind == 'text' and column.value != column.sql %}{% do terms.append(column.value) %}{% endif %}
    {% endfor %}
    {{ return(terms) }}
{% endmacro %}

{#- By kind, so that text is varchar and integer is bigint. A decimal's precision and scale count where given. -#}
{% macro _has_type(column, type) %}
    {% set kind = dqrun._kind_of(type) %}
    {% if kind == 'other' %}{{ return(type in (column.type, column.base)) }}{% endif %}
    {% set digits = modules.re.findall('[0-9]+', type) if kind == 'decimal' else [] %}
    {{ return(kind == column.kind and digits == modules.re.findall('[0-9]+', column.base)[:digits | length]) }}
{% endmacro %}

{#- [before the point, after it]: the most digits that an integer or decimal column can have. -#}
{% macro _digits_of(column) %}
    {% set given = modules.re.findall('[0-9]+', column.base) | map('int') | list if column.kind == 'decimal' else [] %}
    {{ return([given[0] - given[1], given[1]] if given | length == 2 else [20, 0]) }}
{% endmacro %}
