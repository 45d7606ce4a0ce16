{% macro duckdb__dq_pause() %}{% do dqrun._execute('select sleep_ms(100)') %}{% endmacro %}

{% macro duckdb__dq_rebuild_model(relation, existing, select) %}
    {#- DuckDB cannot rename a table that has an index or a foreign key. Its readers keep their snapshot anyway. -#}
    {#- Newer dbt-duckdb sets aside the tables whose foreign keys point at this one. -#}
    {% set sets_aside = existing and context.get('drop_relation_for_rebuild') %}
    {% set dependents = drop_relation_for_rebuild(existing) if sets_aside else drop_relation_if_exists(existing) %}
    {% do dqrun._execute(get_create_table_as_sql(false, relation, select)) %}
    {% if sets_aside %}{% do restore_foreign_key_dependents(dependents) %}{% endif %}
{% endmacro %}
