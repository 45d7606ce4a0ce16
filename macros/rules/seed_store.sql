{#- Makes a seed's table hold what was read from its file. The table keeps its columns and their types wherever the
    cells fit them, and with that its grants and what its views show. Returns the rows that it held before,
    or none if there was no table. -#}
{% macro _store_rule_seed(node, table, read={}) %}
    {% set relation = dqrun._own_relation(node) %}
    {% set found = dqrun._small_table(relation, read) %}
    {% set existing = found.columns if found else [] %}
    {% set stored = dqrun._read_rule_table(node, {relation | string: found}) if existing else {'rows': []} %}
    {% set rows = dqrun._with_plain_ids(table.rows) %}

    {% set names, types = [], {} %}
    {% for column in existing %}
        {% set name = dqrun._seed_column_name(column.name) %}
        {% set unseen = dqrun._cells_of(rows, name) | reject('in', dqrun._cells_of(stored.rows, name)) | list %}
        {% set is_argument = name in ('check_value', 'min_value', 'max_value') and dqrun._cells_of(rows, name) %}
        {% set fits = column.kind == 'text' and '(' not in column.type
            or not is_argument and dqrun._fit(unseen, column.kind) %}
        {% do names.append(name) %}
        {% do types.update({column.name: column.type if fits else 'text'}) %}
    {% endfor %}
    {% for name in table.columns if name not in names %}
        {% set is_id = name == 'data_quality_rule_id' and dqrun._fit(dqrun._cells_of(rows, name), 'integer') %}
        {% do names.append(name) %}
        {% do types.update({name: 'integer' if is_id else 'text'}) %}
    {% endfor %}

    {% set is_same_shape = types.values() | list == existing | map(attribute='type') | list %}
    {% if not is_same_shape %}
        {% do dqrun._ensure_schema(relation) %}
        {% do dqrun._reshape_seed(relation, types) %}
    {% endif %}
    {% set is_changed = not is_same_shape or dqrun._as_grid(rows, names) != dqrun._as_grid(stored.rows, names) %}
    {% if is_changed %}
        {% set select = dqrun._select_values(dict(zip(names, types.values())), rows) %}
        {% do dqrun._write_rows(relation, dqrun._columns_of(relation) | map(attribute='sql') | list, select,
            'replace') %}
    {% endif %}
    {% do dqrun._note_loaded_seed(node, 'replace' if is_changed else 'append', read=read) %}
    {{ return(stored.rows if existing else none) }}
{% endmacro %}

{% macro _with_plain_ids(rows) %}
    {% set id_pattern, plain = dqrun._id_pattern(), [] %}
    {% for row in rows %}
        {% set id = id_pattern.match(row.get('data_quality_rule_id') or '') %}
        {% do plain.append(dict(row, data_quality_rule_id=id.group(1)) if id else row) %}
    {% endfor %}
    {{ return(plain) }}
{% endmacro %}

{#- Whether a column of that kind gives the cells back as they are written. -#}
{% macro _fit(cells, kind) %}
    {% for cell in cells %}
        {% set moment = dqrun._read_moment(cell) if kind == 'date' else none %}
        {% if not (kind == 'integer' and dqrun._fullmatch('0|-?[1-9][0-9]{0,8}', cell)
            or moment and moment.at.date() | string == cell) %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{% macro _as_grid(rows, names) %}
    {% set cells = [] %}
    {% for row in rows %}{% for name in names %}{% do cells.append(row.get(name)) %}{% endfor %}{% endfor %}
    {{ return(cells) }}
{% endmacro %}
