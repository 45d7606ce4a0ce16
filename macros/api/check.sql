{% macro check(data_source, relation, key=none, date=none, control=none, statistics=false) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set prepared = dqrun._begin_check(data_source, relation, dqrun._read_rule_tables(), date, control, {'key': key, 'statistics': statistics}) %}
    {% set batch = dqrun._finish_check(prepared.cells, prepared.scope) %}
    {% set lines = ['Batch ' ~ batch.batch_id ~ ' ' ~ batch.state ~ ': ' ~ batch.rows_received ~ ' rows of ' ~ relation ~ ' checked.']
        + ([dqrun._word_left_out(batch)] if batch.rules_left_out else []) + dqrun._word_failed_rules(dqrun._report(batch)) %}
    {% if batch.state == 'FAILED' %}{% do dqrun._stop(lines | join('\n')) %}{% endif %}
    {% do log(lines | join('\n'), info=true) %}
{% endmacro %}

{#- In two parts, because the runner runs its scripts in between. -#}
{% macro _begin_check(data_source, name, tables, date, control, options) %}
    {% set found = dqrun._existing_relation(name, options.get('feeds', {})) %}
    {% set batch = dqrun._new_batch('CHECK', data_source | string, {
        'table_name': found.relation.identifier, 'relation_name': found.relation | string, 'processing_date': date,
        'model_name': found.node.name if found.node else none,
    }) %}
    {% set cells = dqrun._rules_for(batch, tables, options.get('feeds', {})) %}
    {% do dqrun._ensure_ledger() %}
    {% do dqrun._ensure_partition(dqrun._ledger('result'), dqrun._partition_of(batch)) %}
    {% set control = dqrun._read_control(dqrun._existing_relation(control, options.get('feeds', {})).relation) if control else {} %}
    {% set scope = dqrun._scope(batch, found.relation, found.columns, dict(options, control=control)) %}
    {{ return({'cells': cells, 'scope': dqrun._numbered_for_scripts(cells, scope)}) }}
{% endmacro %}

{% macro _finish_check(cells, scope) %}
    {% set batch = scope.batch %}
    {% set rules = dqrun._runnable_rules(cells, scope) %}
    {% do dqrun._evaluate_table(rules, scope) %}
    {% do dqrun._record_control(batch, scope.control) %}
    {% do dqrun._record_plan(batch, {'cells': cells, 'key': scope.key | map(attribute='name') | list}) %}
    {% set hold = dqrun._hold(batch, 'POST_STAGE') %}
    {% do dqrun._record_batch(batch, {
        'rows_received': scope.row_count, 'state': 'FAILED' if hold else 'PASSED', 'reason': hold.reason if hold else none, 'progress': 'DONE',
    }) %}
    {% if scope.get('is_copy') %}{% do dqrun._drop_work_tables(batch, ['stage', 'answers']) %}{% endif %}
    {% do dqrun._commit() %}
    {{ return(batch) }}
{% endmacro %}

{% macro _existing_relation(name, feeds) %}
    {% set found = dqrun._resolve_relation(name | string, feeds) %}
    {% set columns = dqrun._columns_of(found.relation) if found else [] %}
    {% if not columns %}
        {% do dqrun._stop('There is no relation "' ~ name ~ '" in target ' ~ target.name ~ (' (looked for ' ~ found.relation ~ ')' if found else '')
            ~ '. Name a built model, seed or feed, source_name.table or schema.table.') %}
    {% endif %}
    {{ return(dict(found, columns=columns)) }}
{% endmacro %}
