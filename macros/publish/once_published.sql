{#- The table as it would be once a batch is published, for the rules whose scope is TABLE. -#}

{% macro _is_of_table(cells) %}{{ return((cells.get('rule_scope_code') or '').upper() == 'TABLE') }}{% endmacro %}

{#- (those for the staged rows, those that need the table). `adds` is whether the table keeps any earlier rows. -#}
{% macro _split_by_scope(cells, adds) %}
    {% set differs = adds or dqrun._has_drop_rules(cells) %}
    {% set of_batch, of_table = [], [] %}
    {% for each in cells %}
        {% do (of_table if differs and dqrun._is_of_table(each) else of_batch).append(each) %}
    {% endfor %}
    {{ return((of_batch, of_table)) }}
{% endmacro %}

{#- A scope like the batch's on other rows, with work tables of its own. -#}
{% macro _table_scope(scope, rows, columns) %}
    {{ return(dqrun._scope(dict(scope.batch, work_id=scope.batch.batch_id ~ '_table'), rows, columns,
        dict(scope, key=scope.key | map(attribute='name') | list, statistics=false))) }}
{% endmacro %}

{% macro _has_key_in(select, key) %}
    {% set same = [] %}
    {% for column in key %}{% do same.append('_dq_new.' ~ column.sql ~ ' = _dq_old.' ~ column.sql) %}{% endfor %}
    {{ return('exists (select 1 from (' ~ select ~ ') as _dq_new where ' ~ same | join(' and ') ~ ')') }}
{% endmacro %}

{#- {old, new, has_gaps}: selects of a table's rows, `_dq_old`, and of the rows of `select`, both with the columns that
    the table will have; and whether the select lacks any. `fit` has the `names` of the select's columns, and the
    changes for _change_columns. -#}
{% macro _both_sides(relation, fit, select) %}
    {% set old, new, dropped = [], [], fit.dropped | map(attribute='name') | list %}
    {% for column in dqrun._columns_of(relation) if column.name not in dropped %}
        {% set final = dqrun._find_column(fit.retyped, column.name) or dict(column, value=column.sql) %}
        {% do old.append(final.value ~ ' as ' ~ column.sql) %}
        {% do new.append(column.sql if column.sql in fit.names else dqrun._null_like(final)) %}
    {% endfor %}
    {% for column in fit.added %}
        {% do old.append(dqrun._null_like(column)) %}
        {% do new.append(column.sql) %}
    {% endfor %}
    {{ return({
        'old': 'select * from (select ' ~ old | join(', ') ~ ' from ' ~ dqrun._all_rows(relation) ~ ') as _dq_old',
        'new': 'select ' ~ new | join(', ') ~ ' from (' ~ select ~ ') as _dq_new',
        'has_gaps': new | length > fit.names | length,
    }) }}
{% endmacro %}

{% macro _null_like(column) %}{{ return(dqrun._as_type('null', column.sql_type) ~ ' as ' ~ column.sql) }}{% endmacro %}

{#- A select list of `columns`, with NULL for each that is not among those `stored`. -#}
{% macro _stored_or_null(columns, stored) %}
    {% set values = [] %}
    {% for column in columns %}
        {% do values.append(column.sql if dqrun._find_column(stored, column.name) else dqrun._null_like(column)) %}
    {% endfor %}
    {{ return(values | join(', ')) }}
{% endmacro %}

{#- `replaced` is the condition for the old rows that go, and is never NULL. -#}
{% macro _once_published(sides, replaced) %}
    {{ return(sides.old ~ ' where not (' ~ replaced ~ ')\nunion all\n' ~ sides.new) }}
{% endmacro %}
