{% macro postgres__dq_nan(kind) %}
    {{ return("cast('NaN' as numeric)" if kind == 'decimal' else dqrun.default__dq_nan(kind)) }}
{% endmacro %}

{% macro postgres__dq_compares_digits(whole, fraction) %}{{ return(true) }}{% endmacro %}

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

{% macro postgres__dq_cast(sql, from_type, to_type, or_null) %}
    {{ return('cast(' ~ sql ~ ' as ' ~ to_type ~ ')') }}
{% endmacro %}
