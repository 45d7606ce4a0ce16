{#- A select of the given dicts, with `columns` ({name: type}) in order. -#}
{% macro _select_values(columns, rows) %}
    {% set types = dqrun._types() %}
    {% set cells = [] %}
    {% for row in rows or [{}] %}{% for name in columns %}{% do cells.append(row.get(name)) %}{% endfor %}{% endfor %}
    {% set sql -%}
select
    {%- for name, type in columns.items() %}
    cast(c{{ loop.index }} as {{ types.get(type, type) }}) as {{ dqrun._identifier(name) }}{{ ',' if not loop.last }}
    {%- endfor %}
from (values
    {%- for row in dqrun._literals(cells) | batch(columns | length) %}
    ({{ row | join(', ') }}){{ ',' if not loop.last }}
    {%- endfor %}
) as literal_rows ({% for name in columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
{{ 'where false' if not rows }}
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}

{% macro _in_list(sql, values) %}
    {{ return(sql ~ ' in (' ~ dqrun._literals(values) | join(', ') ~ ')' if values else 'false') }}
{% endmacro %}

{% macro _timestamp(moment) %}
    {{ return('cast(' ~ dqrun.literal(moment) ~ ' as ' ~ dqrun._types().get('timestamp', 'timestamp') ~ ')') }}
{% endmacro %}

{#- The items of a cell such as a|b\|c, where \| is a literal bar. -#}
{% macro _split_list(text) %}
    {% set items = [] %}
    {% for item in modules.re.split('(?<!\\\\)[|]', text or '') if item.strip() %}
        {% do items.append(item.strip().replace('\\|', '|')) %}
    {% endfor %}
    {{ return(items) }}
{% endmacro %}
