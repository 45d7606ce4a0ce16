{#- Write, audit, publish. The results are committed before the gate decides, so a closed gate keeps them. -#}
{% materialization dq_gate, default %}
    {% set settings = dqrun._gate_settings() %}
    {% set relation = this.incorporate(type='table') %}
    {% set batch = dqrun._new_batch('GATE', settings.data_source, {
        'model_name': model.name, 'table_name': this.identifier, 'relation_name': dqrun._own_relation(model) | string,
    }) %}
    {% set stage = dqrun._work_table(batch, 'stage') %}
    {% set ancestors = dqrun._ancestors() %}
    {% set is_dry_run = dqrun._is_empty_run() %}

    {% if settings.publish == 'merge' %}{% do dqrun._require_merge(relation, is_model=true) %}{% endif %}
    {% do dqrun._ensure_ledger() %}
    {% set selected = {'batch': batch} if is_dry_run else dqrun._rules_for(batch, dqrun._gate_rule_tables(ancestors)) %}
    {% set batch = selected.batch %}
    {% if not is_dry_run %}
        {% do dqrun._ensure_partition(dqrun._ledger('result'), dqrun._partition_of(batch)) %}
    {% endif %}
    {% do dqrun._commit() %}

    {% do dqrun._run_outer_hooks(pre_hooks) %}
    {#- Builds of one table take turns, so that each selects from what the last has published. The commit also begins
        a transaction, which on PostgreSQL nothing else would after those hooks. -#}
    {% do dqrun._commit_holding(relation) %}
    {% set batch = dict(batch, started_at=dqrun._now()) %}
    {% set existing = load_cached_relation(this) or (relation if dqrun._describe(relation) else none) %}
    {% set rebuilds = settings.publish == 'replace' or not existing or not existing.is_table or should_full_refresh() %}
    {% if settings.publish == 'append' and not rebuilds and not is_dry_run %}
        {% do dqrun._refuse(batch, dqrun._overlap_fault(batch)) %}
    {% endif %}

    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% do write(sql) %}
    {% if config.get('sql_header') %}{% do dqrun._execute(config.get('sql_header')) %}{% endif %}
    {#- A select can give rows even from empty inputs, and under --empty nothing has checked them. -#}
    {% do dqrun._stage_model(stage, 'select * from (\n' ~ sql ~ '\n) as gated limit 0' if is_dry_run else sql) %}
    {% if not rebuilds %}{% do dqrun._cast_stage_to_table(stage, relation) %}{% endif %}
    {% set columns = dqrun._columns_of(stage) %}
    {% set audit = {'has_drop_rules': false, 'batch': batch} if is_dry_run
        else dqrun._audit_gate(batch, selected.cells, columns, settings, ancestors) %}
    {% set batch = audit.batch %}

    {#- Begins the second transaction. dbt's drop would not, and a failure after it would then lose the table. -#}
    {% do dqrun._execute('select 1') %}
    {% set accepted = dqrun._accepted_rows(batch, audit.has_drop_rules) %}
    {% set fit = none if rebuilds else dqrun._fit_to_table(relation, stage, accepted) %}
    {% if fit %}{% do dqrun._refuse(batch, fit.fault or dqrun._change_columns(relation, fit)) %}{% endif %}
    {#- Before the rows: without transactions, a failure after they are appended would have a retry add them again. -#}
    {% if audit.has_drop_rules %}{% do dqrun._quarantine(batch, columns) %}{% endif %}
    {% if rebuilds %}
        {% set select = 'select ' ~ columns | map(attribute='sql') | join(', ') ~ ' from ' ~ accepted %}
        {% do dqrun._refuse(batch, dqrun._rebuild_model(relation, existing, select)) %}
        {% do create_indexes(relation) %}
    {% else %}
        {% do dqrun._write_rows(relation, fit.names, 'select ' ~ fit.selected | join(', ') ~ ' from ' ~ accepted,
            settings.publish, dqrun._named_columns(columns, settings.key, 'key') | map(attribute='sql') | list) %}
    {% endif %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do apply_grants(relation, config.get('grants'), should_revoke=should_revoke(existing, full_refresh_mode=rebuilds)) %}
    {% do persist_docs(relation, model) %}

    {% if not is_dry_run %}
        {% set batch = dqrun._record_batch(batch, {
            'state': 'PUBLISHED', 'progress': 'DONE', 'rows_quarantined': audit.dropped, 'rows_published': batch.rows_received - audit.dropped,
        }) %}
        {% do dqrun._supersede(batch) %}
    {% endif %}
    {% do dqrun._drop_work_tables(batch, ['stage', 'flagged']) %}
    {% do dqrun._commit() %}
    {% do dqrun._run_outer_hooks(post_hooks) %}

    {% do store_raw_result('main', code='PUBLISHED', rows_affected=batch.rows_published, message='EMPTY' if is_dry_run else
        'PUBLISHED ' ~ batch.rows_published ~ (', QUARANTINED ' ~ batch.rows_quarantined if batch.rows_quarantined else '') ~ ', batch ' ~ batch.batch_id) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{#- dbt compiles a select before the build has its turn. Why another build has since made it stale, or none. -#}
{% macro _overlap_fault(batch) %}
    {% set was_compiled_as_first = load_cached_relation(this) is none %}
    {#- As when it has looked up the latest row with run_query(). -#}
    {% set may_hold_old_values = 'macro.dqrun.is_incremental' in model.depends_on.macros and this | string not in sql %}
    {% set start = dqrun._naive(run_started_at) %}
    {% if was_compiled_as_first or may_hold_old_values and dqrun._batches("state = 'PUBLISHED' and relation_name = "
        ~ dqrun.literal(batch.relation_name) ~ ' and recorded_at > ' ~ dqrun._timestamp(start)) %}
        {{ return('Another build published ' ~ model.name ~ ' after this one had begun, so this one could add the same '
            ~ 'rows again. Nothing was published. Build it again.') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}
