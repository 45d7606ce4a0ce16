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

{#- `columns` is {name: type}. -#}
{% macro _add_columns(relation, columns) %}
    {% do adapter.dispatch('dq_add_columns', 'dqrun')(relation, columns) %}
{% endmacro %}
{% macro default__dq_add_columns(relation, columns) %}
    {% for name, type in columns.items() %}
        {% do dqrun._execute('alter table ' ~ relation ~ ' add column ' ~ dqrun._column_definitions({name: type})) %}
    {% endfor %}
{% endmacro %}

{#- Changes a table's columns, and keeps its indexes and the views on it. Returns why not, or none. -#}
{% macro _change_columns(relation, changes) %}
    {% set change = dqrun._begin_column_change(relation, changes) %}
    {% do dqrun._execute_together(change.statements) %}
    {{ return(change.fault) }}
{% endmacro %}

{#- {fault, statements}: why the change cannot be made, or what is left to run. A refusal may undo the open transaction.
    `changes` has lists of columns: `added`, `dropped`, and `retyped`, which have their new sql_type and value. -#}
{% macro _begin_column_change(relation, changes) %}
    {% set added, dropped = changes.get('added', []), changes.get('dropped', []) %}
    {% set retyped = changes.get('retyped', []) %}
    {% set change = adapter.dispatch('dq_change_columns', 'dqrun')(relation, added, dropped, retyped)
        if added or dropped or retyped else {} %}
    {% if not change.get('obstacle') %}
        {{ return({'fault': none, 'statements': change.get('statements', [])}) }}
    {% endif %}
    {% set wanted = [] %}
    {% for column in added %}{% do wanted.append('add ' ~ column.name) %}{% endfor %}
    {% for column in dropped %}{% do wanted.append('drop ' ~ column.name) %}{% endfor %}
    {% for column in retyped %}{% do wanted.append('make ' ~ column.name ~ ' ' ~ column.sql_type) %}{% endfor %}
    {{ return({'statements': [], 'fault': 'The columns of ' ~ relation ~ ' could not be changed (' ~ wanted | join(', ')
        ~ '): ' ~ change.obstacle
        ~ '. Nothing was published. Change the table yourself, or keep the columns as they were.'}) }}
{% endmacro %}

{% macro default__dq_change_columns(relation, added, dropped, retyped) %}
    {% set alter, statements = 'alter table ' ~ relation, [] %}
    {% for column in added %}
        {% do statements.append(alter ~ ' add column ' ~ column.sql ~ ' ' ~ column.sql_type) %}
    {% endfor %}
    {% for column in dropped %}{% do statements.append(alter ~ ' drop column ' ~ column.sql) %}{% endfor %}
    {% for column in retyped %}
        {% do statements.append(alter ~ ' alter ' ~ column.sql ~ ' type ' ~ column.sql_type
            ~ ' using ' ~ column.value) %}
    {% endfor %}
    {{ return({'statements': statements}) }}
{% endmacro %}

{#- Makes sure that rows with a value have a partition; given none, that rows with any value have. It may commit. -#}
{% macro _ensure_partition(relation, value) %}
    {% do adapter.dispatch('dq_ensure_partition', 'dqrun')(relation, value) %}
{% endmacro %}
{% macro default__dq_ensure_partition(relation, value) %}{% endmacro %}

{#- Called after a load, so that joins on the table are planned well. -#}
{% macro _analyze(relation) %}{% do adapter.dispatch('dq_analyze', 'dqrun')(relation) %}{% endmacro %}
{% macro default__dq_analyze(relation) %}{% endmacro %}

{% macro _delete_rows(relation, condition) %}
    {% do adapter.dispatch('dq_delete_rows', 'dqrun')(relation, condition) %}
{% endmacro %}
{% macro default__dq_delete_rows(relation, condition) %}
    {% do dqrun._execute('delete from ' ~ relation ~ ' where ' ~ condition) %}
{% endmacro %}

{#- Deletes the rows whose batch_id a select gives. -#}
{% macro _delete_batches(relation, select) %}
    {% do adapter.dispatch('dq_delete_batches', 'dqrun')(relation, select) %}
{% endmacro %}
{% macro default__dq_delete_batches(relation, select) %}
    {% do dqrun._delete_rows(relation, 'batch_id in (' ~ select ~ ')') %}
{% endmacro %}

{#- Removes what an earlier try at publishing a batch left in a table. A transaction leaves nothing. -#}
{% macro _discard_batch_rows(relation, batch_id) %}
    {% do adapter.dispatch('dq_discard_batch_rows', 'dqrun')(relation, batch_id) %}
{% endmacro %}
{% macro default__dq_discard_batch_rows(relation, batch_id) %}{% endmacro %}

{#- Why a feed's or a model's table could not be merged into, or none. -#}
{% macro _why_not_merged(relation, is_model=false) %}
    {{ return(adapter.dispatch('dq_why_not_merged', 'dqrun')(relation, is_model)) }}
{% endmacro %}
{% macro default__dq_why_not_merged(relation, is_model) %}{{ return(none) }}{% endmacro %}

{% macro _require_merge(relation, is_model=false) %}
    {% set obstacle = dqrun._why_not_merged(relation, is_model) %}
    {% if obstacle %}{% do dqrun._fail(obstacle) %}{% endif %}
{% endmacro %}

{#- Puts the rows of a select, which has the quoted `columns`, into a table by append, replace or merge on `key`.
    The statements of `first` stand or fall with the rows. -#}
{% macro _write_rows(relation, columns, select, mode='append', key=[], first=[]) %}
    {% set statements = adapter.dispatch('dq_write_statements', 'dqrun')(relation, columns, select, mode, key) %}
    {% do dqrun._execute_together(first + statements) %}
{% endmacro %}
{% macro default__dq_write_statements(relation, columns, select, mode, key) %}
    {% set names = key | join(', ') %}
    {#- Deleting keeps the views on the table, and readers see the old rows until the commit. -#}
    {% set is_replaced = 'true' if mode == 'replace'
        else '(' ~ names ~ ') in (select ' ~ names ~ ' from (' ~ select ~ ') as incoming)' %}
    {{ return(([] if mode == 'append' else ['delete from ' ~ relation ~ ' where ' ~ is_replaced])
        + ['insert into ' ~ relation ~ ' (' ~ columns | join(', ') ~ ')\n' ~ select]) }}
{% endmacro %}

{#- A merge in one statement, for warehouses without transactions. `condition` is on the rows `stored`. -#}
{% macro _merge_statement(relation, columns, select, key, condition=none) %}
    {% set matches, changes = [condition] if condition else [], [] %}
    {% for name in key %}{% do matches.append('stored.' ~ name ~ ' = incoming.' ~ name) %}{% endfor %}
    {% for name in columns %}{% do changes.append(name ~ ' = incoming.' ~ name) %}{% endfor %}
    {{ return('merge into ' ~ relation ~ ' as stored using (' ~ select ~ ') as incoming on ' ~ matches | join(' and ')
        ~ '\nwhen matched then update set ' ~ changes | join(', ')
        ~ '\nwhen not matched then insert (' ~ columns | join(', ') ~ ') values (incoming.'
        ~ columns | join(', incoming.') ~ ')') }}
{% endmacro %}

{#- Why a gated model's table, as it is configured, would not hold these rows as they are; or none. -#}
{% macro _storage_fault(rows, columns) %}
    {{ return(adapter.dispatch('dq_storage_fault', 'dqrun')(rows, columns)) }}
{% endmacro %}
{% macro default__dq_storage_fault(rows, columns) %}{{ return(none) }}{% endmacro %}

{#- Builds a gated model's table anew from a select, with its contract, indexes and options.
    Returns why not, or none. -#}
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
    {% do create_indexes(relation) %}
    {{ return(none) }}
{% endmacro %}

{#- Whether _rename_to_model would give the same table as _rebuild_model. Only where there are transactions. -#}
{% macro _renames_to_model(relation) %}
    {{ return(adapter.dispatch('dq_renames_to_model', 'dqrun')(relation)) }}
{% endmacro %}
{% macro default__dq_renames_to_model(relation) %}{{ return(false) }}{% endmacro %}

{% macro _rename_to_model(table, relation, existing) %}
    {% do adapter.dispatch('dq_rename_to_model', 'dqrun')(table, relation, existing) %}
{% endmacro %}
{% macro default__dq_rename_to_model(table, relation, existing) %}
    {% do dqrun._fail('This dialect has no dq_rename_to_model.') %}
{% endmacro %}

{#- Whether _rebuild_model need not be told of a table that another process has made since dbt started. -#}
{% macro _replaces_unseen_table() %}{{ return(adapter.dispatch('dq_replaces_unseen_table', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_replaces_unseen_table() %}{{ return(false) }}{% endmacro %}

{#- Has the session see what other processes have written to the ledger. -#}
{% macro _refresh_ledger() %}{% do adapter.dispatch('dq_refresh_ledger', 'dqrun')() %}{% endmacro %}
{% macro default__dq_refresh_ledger() %}{% endmacro %}
