{#- How warehouses differ in creating and changing tables. -#}

{#- `table` is an entry of _ledger_tables: columns, and optionally indexes and partition_by. -#}
{% macro _create_table(relation, table) %}
    {% do adapter.dispatch('dq_create_table', 'dqrun')(relation, table) %}
{% endmacro %}
{% macro default__dq_create_table(relation, table) %}
    {% do dqrun._execute('create table ' ~ relation ~ ' (' ~ dqrun._column_definitions(table.columns) ~ ')') %}
{% endmacro %}

{#- A table that is not `durable` is only needed until the end of the transaction. -#}
{% macro _create_table_as(relation, select, durable=true) %}
    {% do adapter.dispatch('dq_create_table_as', 'dqrun')(relation, select, durable) %}
{% endmacro %}
{% macro default__dq_create_table_as(relation, select, durable) %}
    {% do dqrun._execute('create table ' ~ relation ~ ' as\n' ~ select) %}
{% endmacro %}

{% macro _drop_table(relation) %}{% do adapter.dispatch('dq_drop_table', 'dqrun')(relation) %}{% endmacro %}
{% macro default__dq_drop_table(relation) %}{% do dqrun._execute('drop table if exists ' ~ relation) %}{% endmacro %}

{#- Whether this user may alter or replace a relation, if it exists. -#}
{% macro _may_alter(relation) %}{{ return(adapter.dispatch('dq_may_alter', 'dqrun')(relation)) }}{% endmacro %}
{% macro default__dq_may_alter(relation) %}{{ return(true) }}{% endmacro %}

{% macro _add_column(relation, name, type) %}
    {% do adapter.dispatch('dq_add_column', 'dqrun')(relation, name, type) %}
{% endmacro %}
{% macro default__dq_add_column(relation, name, type) %}
    {% do dqrun._execute('alter table ' ~ relation ~ ' add column ' ~ dqrun._column_definitions({name: type})) %}
{% endmacro %}

{#- Changes a table's columns, and keeps its indexes and the views on it. `changes` has lists of columns that are
    `added`, `dropped` and `retyped`; a retyped one has its new sql_type and value. Returns why not, or none.
    A refusal may undo the open transaction. -#}
{% macro _change_columns(relation, changes) %}
    {% set added, dropped = changes.get('added', []), changes.get('dropped', []) %}
    {% set retyped = changes.get('retyped', []) %}
    {% set obstacle = adapter.dispatch('dq_change_columns', 'dqrun')(relation, added, dropped, retyped)
        if added or dropped or retyped else none %}
    {% if not obstacle %}{{ return(none) }}{% endif %}
    {% set wanted = [] %}
    {% for column in added %}{% do wanted.append('add ' ~ column.name) %}{% endfor %}
    {% for column in dropped %}{% do wanted.append('drop ' ~ column.name) %}{% endfor %}
    {% for column in retyped %}{% do wanted.append('make ' ~ column.name ~ ' ' ~ column.sql_type) %}{% endfor %}
    {{ return('The columns of ' ~ relation ~ ' could not be changed (' ~ wanted | join(', ') ~ '): ' ~ obstacle
        ~ '. Nothing was published. Change the table yourself, or keep the columns as they were.') }}
{% endmacro %}
{% macro default__dq_change_columns(relation, added, dropped, retyped) %}
    {% for statement in dqrun._alter_statements(relation, added, dropped, retyped) %}
        {% do dqrun._execute(statement) %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{% macro _alter_statements(relation, added, dropped, retyped) %}
    {% set alter, statements = 'alter table ' ~ relation, [] %}
    {% for column in added %}
        {% do statements.append(alter ~ ' add column ' ~ column.sql ~ ' ' ~ column.sql_type) %}
    {% endfor %}
    {% for column in dropped %}{% do statements.append(alter ~ ' drop column ' ~ column.sql) %}{% endfor %}
    {% for column in retyped %}
        {% do statements.append(alter ~ ' alter ' ~ column.sql ~ ' type ' ~ column.sql_type
            ~ ' using ' ~ column.value) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}

{#- Makes sure that rows with a value have a partition; given none, that rows with any value have. It may commit. -#}
{% macro _ensure_partition(relation, value) %}
    {% do adapter.dispatch('dq_ensure_partition', 'dqrun')(relation, value) %}
{% endmacro %}
{% macro default__dq_ensure_partition(relation, value) %}{% endmacro %}

{#- Keeps other processes from changing the ledger's structure until the transaction ends. False if it cannot. -#}
{% macro _lock_ledger() %}{{ return(adapter.dispatch('dq_lock_ledger', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_lock_ledger() %}{{ return(false) }}{% endmacro %}

{% macro _pause() %}{% do adapter.dispatch('dq_pause', 'dqrun')() %}{% endmacro %}
{% macro default__dq_pause() %}{% do dqrun._execute('select 1') %}{% endmacro %}

{#- Called after a load, so that joins on the table are planned well. -#}
{% macro _analyze(relation) %}{% do adapter.dispatch('dq_analyze', 'dqrun')(relation) %}{% endmacro %}
{% macro default__dq_analyze(relation) %}{% endmacro %}

{% macro _delete_rows(relation, condition) %}
    {% do adapter.dispatch('dq_delete_rows', 'dqrun')(relation, condition) %}
{% endmacro %}
{% macro default__dq_delete_rows(relation, condition) %}
    {% do dqrun._execute('delete from ' ~ relation ~ ' where ' ~ condition) %}
{% endmacro %}

{#- Removes what an earlier try at publishing a batch left in a table. A transaction leaves nothing. -#}
{% macro _discard_batch_rows(relation, batch_id) %}
    {% do adapter.dispatch('dq_discard_batch_rows', 'dqrun')(relation, batch_id) %}
{% endmacro %}
{% macro default__dq_discard_batch_rows(relation, batch_id) %}{% endmacro %}

{#- Fails, before any work is done, when a feed's or a model's table could not be merged into. -#}
{% macro _require_merge(relation, is_model=false) %}
    {% do adapter.dispatch('dq_require_merge', 'dqrun')(relation, is_model) %}
{% endmacro %}
{% macro default__dq_require_merge(relation, is_model) %}{% endmacro %}

{#- Puts the rows of a select, which has the quoted `columns`, into a table by append, replace or merge on `key`. -#}
{% macro _write_rows(relation, columns, select, mode='append', key=[]) %}
    {% do adapter.dispatch('dq_write_rows', 'dqrun')(relation, columns, select, mode, key) %}
{% endmacro %}
{% macro default__dq_write_rows(relation, columns, select, mode, key) %}
    {#- Deleting keeps the views on the table, and readers see the old rows until the commit. -#}
    {% if mode == 'replace' %}
        {% do dqrun._delete_rows(relation, 'true') %}
    {% elif mode == 'merge' %}
        {% do dqrun._delete_rows(relation, '(' ~ key | join(', ') ~ ') in (select ' ~ key | join(', ') ~ ' from (' ~ select ~ ') as incoming)') %}
    {% endif %}
    {% do dqrun._execute('insert into ' ~ relation ~ ' (' ~ columns | join(', ') ~ ')\n' ~ select) %}
{% endmacro %}

{#- Why a gated model's table, as it is configured, would not hold these rows as they are; or none. -#}
{% macro _storage_fault(rows, columns) %}{{ return(adapter.dispatch('dq_storage_fault', 'dqrun')(rows, columns)) }}{% endmacro %}
{% macro default__dq_storage_fault(rows, columns) %}{{ return(none) }}{% endmacro %}

{#- Builds a gated model's table anew from a select, with its contract and options. Returns why not, or none. -#}
{% macro _rebuild_model(relation, existing, select) %}
    {{ return(adapter.dispatch('dq_rebuild_model', 'dqrun')(relation, existing, select)) }}
{% endmacro %}
{% macro default__dq_rebuild_model(relation, existing, select) %}
    {#- Built under another name first, so that readers wait only for the swap. -#}
    {% set intermediate = make_intermediate_relation(relation) %}
    {% do drop_relation_if_exists(load_cached_relation(intermediate)) %}
    {% do dqrun._execute(get_create_table_as_sql(false, intermediate, select)) %}
    {% do drop_relation_if_exists(existing) %}
    {% do adapter.rename_relation(intermediate, relation) %}
    {{ return(none) }}
{% endmacro %}

{#- Has the session see what other processes have written to the ledger. -#}
{% macro _refresh_ledger() %}{% do adapter.dispatch('dq_refresh_ledger', 'dqrun')() %}{% endmacro %}
{% macro default__dq_refresh_ledger() %}{% endmacro %}
