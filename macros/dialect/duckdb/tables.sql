{% macro duckdb__dq_rebuild_model(relation, existing, select) %}
    {#- DuckDB cannot rename a table that has an index or a foreign key. Its readers keep their snapshot anyway. -#}
    {{ return(dqrun._duckdb_replace_model(relation, existing, get_create_table_as_sql(false, relation, select))) }}
{% endmacro %}

{#- Any config or macro of the project's that changes how the table is made would show in dbt's statement. -#}
{% macro duckdb__dq_renames_to_model(relation) %}
    {% if not dqrun._has_transactions() or dqrun._has_contract() %}{{ return(false) }}{% endif %}
    {% set statement = get_create_table_as_sql(false, relation, 'select 1').replace(relation | string, 'model') %}
    {{ return(statement.split() | join(' ') == 'create table model as ( select 1 );') }}
{% endmacro %}

{% macro duckdb__dq_rename_to_model(table, relation, existing) %}
    {% set name = relation.include(database=false, schema=false) %}
    {% do dqrun._duckdb_replace_model(relation, existing, 'alter table ' ~ table ~ ' rename to ' ~ name) %}
{% endmacro %}

{% macro _duckdb_replace_model(relation, existing, making) %}
    {% set statements = [making] %}
    {% for index in config.get('indexes') or [] %}
        {#- dbt 2 crashes in its own macro. -#}
        {% do statements.append(get_create_index_sql(relation, index) if dqrun._is_dbt_1()
            else 'create ' ~ ('unique ' if index.get('unique') else '') ~ 'index dqrun_' ~ dqrun._new_id(loop.index)
            ~ ' on ' ~ relation ~ ' (' ~ index['columns'] | join(', ') ~ ')') %}
    {% endfor %}
    {#- Newer dbt-duckdb sets aside the tables whose foreign keys point at this one. -#}
    {% set sets_aside = existing and dqrun._has_transactions() and drop_relation_for_rebuild is defined %}
    {% if sets_aside %}
        {% set dependents = drop_relation_for_rebuild(existing) %}
    {% elif existing and dqrun._has_transactions() %}
        {% do adapter.drop_relation(existing) %}
    {% elif existing %}
        {% set statements = ['drop ' ~ existing.type ~ ' ' ~ existing] + statements %}
    {% endif %}
    {% do dqrun._execute_together(statements) %}
    {% if sets_aside %}{% do restore_foreign_key_dependents(dependents) %}{% endif %}
    {{ return(none) }}
{% endmacro %}

{% macro duckdb__dq_change_columns(relation, added, dropped, retyped) %}
    {% set changed = (dropped + retyped) | map(attribute='name') | list %}
    {% for constraint in dqrun._query('select constraint_text from (select *, unnest(constraint_column_names) as name '
        ~ 'from ' ~ dqrun._duckdb_catalog('constraints', relation) ~ ") where constraint_type <> 'NOT NULL' and "
        ~ dqrun._in_list('name', changed)) %}
        {{ return({'obstacle': 'DuckDB cannot change a column of the constraint ' ~ constraint.constraint_text}) }}
    {% endfor %}
    {% set change = dqrun.default__dq_change_columns(relation, added, dropped, retyped) %}
    {% set indexes = dqrun._query("select sql, array_to_string(cast(expressions as text[]), ', ') as terms from "
        ~ dqrun._duckdb_catalog('indexes', relation)) if changed else [] %}
    {% if not indexes %}{{ return(change) }}{% endif %}

    {% set statements = dqrun._duckdb_shed_indexes(relation) + change.statements %}
    {% set kept = ['null'] %}
    {% for column in dqrun._columns_of(relation) if column.name not in changed %}
        {% do kept.append(column.sql) %}
    {% endfor %}
    {% for column in retyped %}{% do kept.append(column.value ~ ' as ' ~ column.sql) %}{% endfor %}
    {% set afterwards = ' from (select ' ~ kept | join(', ') ~ ' from ' ~ relation ~ ')' %}
    {#- An index goes with its column, as on PostgreSQL. -#}
    {% for index in indexes if not dqrun._sql_errors(['select ' ~ index.terms ~ afterwards])[0] %}
        {% do statements.append(index.sql) %}
    {% endfor %}
    {{ return({'statements': statements}) }}
{% endmacro %}

{#- DuckDB alters no table that has an index, even one dropped in the same transaction. These make the table again. -#}
{% macro _duckdb_shed_indexes(relation) %}
    {% set table = dqrun._query('select sql, comment from ' ~ dqrun._duckdb_catalog('tables', relation))[0] %}
    {% set copy = relation.replace_path(identifier='dqrun_copy_' ~ dqrun._new_id()) %}
    {% set statements = [
        'create table ' ~ copy ~ ' as select * from ' ~ relation,
        'drop table ' ~ relation,
        table.sql,
        'insert into ' ~ relation ~ ' select * from ' ~ copy,
        'drop table ' ~ copy,
        'comment on table ' ~ relation ~ ' is ' ~ dqrun.literal(table.comment),
    ] %}
    {% for column in dqrun._query('select column_name, comment from ' ~ dqrun._duckdb_catalog('columns', relation))
        if column.comment %}
        {% do statements.append('comment on column ' ~ relation ~ '.' ~ dqrun._identifier(column.column_name)
            ~ ' is ' ~ dqrun.literal(column.comment)) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}

{% macro duckdb__dq_with_distinct_names(select) %}{{ return(select) }}{% endmacro %}
