{% macro duckdb__dq_pause() %}{% do dqrun._execute('select sleep_ms(100)') %}{% endmacro %}

{% macro duckdb__dq_rebuild_model(relation, existing, select) %}
    {#- DuckDB cannot rename a table that has an index or a foreign key. Its readers keep their snapshot anyway. -#}
    {#- Newer dbt-duckdb sets aside the tables whose foreign keys point at this one. -#}
    {% set sets_aside = existing and context.get('drop_relation_for_rebuild') %}
    {% set dependents = drop_relation_for_rebuild(existing) if sets_aside else drop_relation_if_exists(existing) %}
    {% do dqrun._execute(get_create_table_as_sql(false, relation, select)) %}
    {% if sets_aside %}{% do restore_foreign_key_dependents(dependents) %}{% endif %}
    {{ return(none) }}
{% endmacro %}

{#- The condition for a table's rows in duckdb_columns() and its kin. -#}
{% macro _duckdb_is(relation) %}
    {% set names = dqrun._literals([relation.database, relation.schema, relation.identifier]) %}
    {{ return('lower(database_name) = lower(' ~ names[0] ~ ') and lower(schema_name) = lower(' ~ names[1]
        ~ ') and lower(table_name) = lower(' ~ names[2] ~ ')') }}
{% endmacro %}

{% macro duckdb__dq_change_columns(relation, added, dropped, retyped) %}
    {% set of_table = ' where ' ~ dqrun._duckdb_is(relation) %}
    {% set changed = (dropped + retyped) | map(attribute='name') | list %}
    {% for constraint in dqrun._query('select constraint_text from (select *, unnest(constraint_column_names) as name '
        ~ 'from duckdb_constraints()' ~ of_table ~ ") where constraint_type <> 'NOT NULL' and "
        ~ dqrun._in_list('name', changed)) %}
        {{ return('DuckDB cannot change a column of the constraint ' ~ constraint.constraint_text) }}
    {% endfor %}
    {% set indexes = dqrun._query("select sql, array_to_string(cast(expressions as text[]), ', ') as terms "
        ~ 'from duckdb_indexes()' ~ of_table) if changed else [] %}
    {% if indexes %}{% do dqrun._duckdb_shed_indexes(relation) %}{% endif %}
    {% do dqrun.default__dq_change_columns(relation, added, dropped, retyped) %}
    {#- An index goes with its column, as on PostgreSQL. -#}
    {% for index in indexes if not dqrun._sql_errors(['select ' ~ index.terms ~ ' from ' ~ relation])[0] %}
        {% do dqrun._execute(index.sql) %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{#- DuckDB alters no table that has an index, even one dropped in the same transaction. So the table is made again. -#}
{% macro _duckdb_shed_indexes(relation) %}
    {% set of_table = ' where ' ~ dqrun._duckdb_is(relation) %}
    {% set table = dqrun._query('select sql, comment from duckdb_tables()' ~ of_table)[0] %}
    {% set columns = dqrun._query('select column_name, comment from duckdb_columns()' ~ of_table) %}
    {% set copy = relation.replace_path(identifier='dqrun_copy_' ~ dqrun._new_id()) %}
    {% do dqrun._create_table_as(copy, 'select * from ' ~ relation) %}
    {% do dqrun._drop_table(relation) %}
    {% do dqrun._execute(table.sql) %}
    {% do dqrun._execute('insert into ' ~ relation ~ ' select * from ' ~ copy) %}
    {% do dqrun._drop_table(copy) %}
    {% do dqrun._execute('comment on table ' ~ relation ~ ' is ' ~ dqrun.literal(table.comment)) %}
    {% for column in columns if column.comment %}
        {% do dqrun._execute('comment on column ' ~ relation ~ '.' ~ dqrun._identifier(column.column_name)
            ~ ' is ' ~ dqrun.literal(column.comment)) %}
    {% endfor %}
{% endmacro %}
