{#- Write, audit, publish. The results are committed before the gate decides, so a closed gate keeps them. -#}
{% materialization dq_gate, default %}
    {% set settings = dqrun._gate_settings() %}
    {% set relation = this.incorporate(type='table') %}
    {% set batch = dqrun._new_batch('GATE', settings.data_source, {
        'model_name': model.name, 'table_name': this.identifier, 'relation_name': dqrun._own_relation(model) | string,
    }) %}
    {% set stage = dqrun._work_table(batch, 'stage') %}
    {% set ancestors = dqrun._ancestors() %}
    {% set is_dry_run = builtins.flags.EMPTY %}

    {% if settings.publish == 'merge' %}{% do dqrun._require_merge(relation, is_model=true) %}{% endif %}
    {% do dqrun._ensure_ledger() %}
    {% if not is_dry_run %}
        {% set cells = dqrun._rules_for(batch, dqrun._gate_rule_tables(ancestors)) %}
        {% do dqrun._ensure_partition(dqrun._ledger('result'), dqrun._partition_of(batch)) %}
    {% endif %}
    {% do dqrun._commit() %}

    {% do dqrun._run_outer_hooks(pre_hooks) %}
    {#- Those hooks end the transaction behind dbt's back, and on PostgreSQL nothing else would begin the next. -#}
    {% do dqrun._commit() %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% do write(sql) %}
    {% if config.get('sql_header') %}{% do dqrun._execute(config.get('sql_header')) %}{% endif %}
    {% if config.get('contract').enforced %}{% do get_assert_columns_equivalent(sql) %}{% endif %}
    {#- A select can give rows even from empty inputs, and under --empty nothing has checked them. -#}
    {% do dqrun._create_table_as(stage, 'select * from (\n' ~ sql ~ '\n) as gated limit 0' if is_dry_run else sql) %}
    {% set columns = dqrun._columns_of(stage) %}
    {% set audit = {'has_drop_rules': false} if is_dry_run else dqrun._audit_gate(batch, cells, columns, settings, ancestors) %}

    {#- Begins the second transaction. dbt's drop would not, and a failure after it would then lose the table. -#}
    {% do dqrun._execute('select 1') %}
    {% set existing = load_cached_relation(this) %}
    {% set rebuilds = settings.publish == 'replace' or existing is none or not existing.is_table or should_full_refresh() %}
    {% set accepted = dqrun._accepted_rows(batch, audit.has_drop_rules) %}
    {% set written = (columns if rebuilds else dqrun._fit_to_model(relation, stage, accepted, columns)) | map(attribute='sql') | list %}
    {% set select = 'select ' ~ written | join(', ') ~ ' from ' ~ accepted %}
    {#- First, because without transactions a failure after the rows are appended would have a retry append them again. -#}
    {% if audit.has_drop_rules %}{% do dqrun._quarantine(batch, columns) %}{% endif %}
    {% if rebuilds %}
        {% do dqrun._rebuild_model(relation, existing, select) %}
        {% do create_indexes(relation) %}
    {% else %}
        {% do dqrun._write_rows(relation, written, select, settings.publish,
            dqrun._named_columns(columns, settings.key, 'key') | map(attribute='sql') | list) %}
    {% endif %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do apply_grants(relation, config.get('grants'), should_revoke=should_revoke(existing, full_refresh_mode=rebuilds)) %}
    {% do persist_docs(relation, model) %}

    {% if not is_dry_run %}
        {% do dqrun._record_batch(batch, {
            'state': 'PUBLISHED', 'progress': 'DONE', 'rows_quarantined': audit.dropped, 'rows_published': batch.rows_received - audit.dropped,
        }) %}
        {% do dqrun._supersede(batch, settings.publish) %}
    {% endif %}
    {% do dqrun._drop_work_tables(batch, ['stage', 'flagged']) %}
    {% do dqrun._commit() %}
    {% do dqrun._run_outer_hooks(post_hooks) %}

    {% do store_raw_result('main', code='PUBLISHED', rows_affected=batch.rows_published, message='EMPTY' if is_dry_run else
        'PUBLISHED ' ~ batch.rows_published ~ (', QUARANTINED ' ~ batch.rows_quarantined if batch.rows_quarantined else '') ~ ', batch ' ~ batch.batch_id) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{#- For append or merge: handles changed columns as an incremental model does, and returns those to write. -#}
{% macro _fit_to_model(relation, stage, accepted, columns) %}
    {% set has_contract = config.get('contract').enforced %}
    {% if not has_contract %}{% do adapter.expand_target_column_types(from_relation=stage, to_relation=relation) %}{% endif %}
    {% set on_schema_change = config.get('on_schema_change') or 'ignore' %}
    {% do process_schema_changes(on_schema_change, stage, relation) %}
    {% set written = [] %}
    {% for stored in dqrun._columns_of(relation) %}
        {% set column = dqrun._find_column(columns, stored.name) %}
        {% if column %}
            {% do written.append(column) %}
        {% elif on_schema_change == 'ignore' %}
            {% do dqrun._stop(model.name ~ ' no longer selects the column "' ~ stored.name ~ '" that its table has. Build it with --full-refresh, or set on_schema_change.') %}
        {% endif %}
        {#- Readers must get the values that were checked. A contract has asked for its types. -#}
        {% set is_changed = dqrun._changed_by_insert(column, stored) if column and column.type != stored.type and not has_contract else none %}
        {% if is_changed and dqrun._any_row(accepted, is_changed) %}
            {% do dqrun._stop(model.name ~ ' selects "' ~ column.name ~ '" as ' ~ column.type ~ ', but its table has ' ~ stored.type
                ~ ', which would change values after they were checked. Nothing was published. Cast it in the model, or build with --full-refresh.') %}
        {% endif %}
    {% endfor %}
    {{ return(written) }}
{% endmacro %}
