{% macro postgres__dq_reshape_seed(relation, columns) %}
    {% set retyped = [] %}
    {% for column in dqrun._columns_of(relation) if column.type != 'text' and columns[column.name] == 'text' %}
        {% do retyped.append(dict(column, sql_type='text', value=column.text)) %}
    {% endfor %}
    {% set fault = dqrun._change_columns(relation, {'retyped': retyped}) %}
    {% if fault %}{% do dqrun._fail(fault) %}{% endif %}
    {% do dqrun._ensure_table(relation, {'columns': columns}) %}
{% endmacro %}
