{#- The gate's settings, with its `batch`, its `ancestors`, the `cells` of its seeds' rules and of its `tests`, and
    whether it `has_open_builds`. The ledger is then ready for it. -#}
{% macro _prepare_gate() %}
    {% set settings = dqrun._gate_settings() %}
    {% do dqrun._require_selftest() %}
    {% set batch = dqrun._new_batch('GATE', settings.data_source, {
        'model_name': model.name, 'table_name': this.identifier, 'relation_name': dqrun._own_relation(model) | string,
        'owner': settings.owner,
    }) %}
    {% if settings.publish == 'merge' %}{% do dqrun._require_merge(this, is_model=true) %}{% endif %}
    {% if dqrun._is_empty_run() %}
        {% do dqrun._ensure_ledger() %}
        {{ return(dict(settings, batch=batch)) }}
    {% endif %}
    {% set ancestors = dqrun._ancestors() %}
    {% set has_seeds, needs_a_rule = dqrun._has_rule_tables(), dqrun._needs_a_rule(model, settings) %}
    {% do dqrun._require_parents_first(settings, ancestors, may_lack_rules=settings.tests and not has_seeds) %}
    {% set read = dqrun._read_before_gate(batch, dqrun._rule_tables_to_read(ancestors) if has_seeds else []) %}
    {% do dqrun._ensure_ledger(read) %}
    {% set tables = dqrun._read_rule_tables(read, ancestors) if has_seeds else {} %}
    {% set assigned = dqrun._assignments(tables, settings.sources) %}
    {% set selected = dqrun._gate_rules(model, settings, batch, assigned.cells, ancestors) %}
    {% do dqrun._raise_faults(assigned.faults + selected.faults) %}
    {% if not selected.cells and not selected.tests and needs_a_rule %}
        {% do dqrun._fail(dqrun._no_active_rule(selected.batch)) %}
    {% endif %}
    {% do dqrun._require_proof(selected.cells, read) %}
    {% do dqrun._make_room_for(selected.batch) %}
    {% set open_builds = read[dqrun._ledger('batch') | string] %}
    {{ return(dict(settings, batch=selected.batch, cells=selected.cells, tests=selected.tests, ancestors=ancestors,
        needs_a_rule=needs_a_rule, has_open_builds=open_builds and open_builds.rows | length > 0)) }}
{% endmacro %}

{#- Said once, as the table is first made. -#}
{% macro _note_if_no_table(gate, existing) %}
    {% set was = existing.type if existing else gate.get('_was', 'table') %}
    {% if was | string | lower not in ('table', 'dq_gate') %}
        {% do log(model.name ~ ' is built as a table, whatever its config says: a gate always builds one, and this one '
            ~ ('replaces it in each build.' if gate.publish == 'replace' else 'adds to it.'), info=true) %}
    {% endif %}
{% endmacro %}

{#- All that a gate must know before it starts, read at once: some warehouses charge for each statement. -#}
{% macro _read_before_gate(batch, rule_tables) %}
    {% set events = dqrun._ledger('batch') %}
    {% set of_gate = "kind = 'GATE' and relation_name = " ~ dqrun.literal(batch.relation_name) %}
    {% set closed = 'select batch_id from ' ~ events ~ ' where ' ~ of_gate ~ " and progress = 'DONE'" %}
    {{ return(dqrun._read_tables(rule_tables + [
        {'relation': dqrun._ledger()},
        {'relation': dqrun._proof_table()},
        {'relation': events, 'names': ['batch_id'], 'where': of_gate ~ ' and batch_id not in (' ~ closed ~ ')'},
    ])) }}
{% endmacro %}

{#- dbt compiles a select before the build has its turn. Why another build has since made it stale, or none. -#}
{% macro _overlap_fault(batch) %}
    {% set was_compiled_as_first = load_cached_relation(this) is none %}
    {#- As when it has looked up the latest row with run_query(). -#}
    {% set may_hold_old_values = '.is_incremental' in model.depends_on.macros | join and this | string not in sql %}
    {% set start = dqrun._naive(run_started_at) %}
    {% if was_compiled_as_first or may_hold_old_values and dqrun._batches("state = 'PUBLISHED' and relation_name = "
        ~ dqrun.literal(batch.relation_name) ~ ' and recorded_at > ' ~ dqrun._timestamp(start)) %}
        {{ return('Another build published ' ~ model.name ~ ' after this one had begun, so this one could add the same '
            ~ 'rows again. Nothing was published. Build it again.') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{#- Writes the accepted rows to the model's table, and the dropped ones to its quarantine. -#}
{% macro _publish_gate(gate, audit, columns, existing) %}
    {% set batch, relation, rebuilds = audit.batch, this.incorporate(type='table'), gate.rebuilds %}
    {% if batch.get('stage') %}{{ return(dqrun._rename_to_model(batch.stage, relation, existing)) }}{% endif %}
    {% set accepted = dqrun._accepted_rows(batch, audit.has_drop_rules) %}
    {% set fit = {} if rebuilds else dqrun._fit_to_table(relation, columns, accepted) %}
    {% set change = dqrun._begin_column_change(relation, fit) %}
    {% do dqrun._refuse(batch, fit.get('fault') or change.fault) %}
    {#- Before the rows: without transactions, a failure after they are appended would have a retry add them again. -#}
    {% if audit.has_drop_rules %}{% do dqrun._quarantine(batch, columns) %}{% endif %}
    {% if rebuilds %}
        {% set select = 'select ' ~ columns | map(attribute='sql') | join(', ') ~ ' from ' ~ accepted %}
        {% do dqrun._refuse(batch, dqrun._rebuild_model(relation, existing, select)) %}
    {% else %}
        {% set select = 'select ' ~ fit.selected | join(', ') ~ ' from ' ~ accepted %}
        {% do dqrun._add_to_table(gate, relation, select, fit.names, columns, first=change.statements) %}
    {% endif %}
{% endmacro %}

{#- Writes the select's columns, `names`, to a table that stays: the model's, or a copy on which that is tried. -#}
{% macro _add_to_table(gate, relation, select, names, columns, first=[]) %}
    {% if gate.publish == 'incremental' %}
        {% do dqrun._write_by_strategy(relation, gate.batch, select, first) %}
    {% else %}
        {% set key = dqrun._named_columns(columns, gate.key, 'key') | map(attribute='sql') | list %}
        {% do dqrun._write_rows(relation, names, select, gate.publish, key, first=first) %}
    {% endif %}
{% endmacro %}

{#- Records and commits the published batch, and tells dbt. -#}
{% macro _finish_gate(audit) %}
    {% set batch = audit.batch %}
    {% set result = {'rows_affected': 0, 'message': 'EMPTY'} %}
    {% if not dqrun._is_empty_run() %}
        {% set published = batch.rows_received - audit.dropped %}
        {% set batch = dqrun._record_batch(batch, {
            'state': 'PUBLISHED', 'progress': 'DONE', 'rows_published': published, 'rows_quarantined': audit.dropped,
        }) %}
        {% if audit.earlier %}{% do dqrun._supersede(batch) %}{% endif %}
        {% set result = {'rows_affected': published, 'message': 'PUBLISHED ' ~ published
            ~ (', QUARANTINED ' ~ audit.dropped if audit.dropped else '') ~ ', batch ' ~ batch.batch_id} %}
    {% endif %}
    {% do dqrun._drop_work_tables(batch, ['stage', 'flagged'] if audit.has_drop_rules else ['stage'])
        if not batch.get('stage') %}
    {% do dqrun._commit() %}
    {% do dqrun._note_passed_tests(audit.get('summaries', [])) if not audit.get('aside') %}
    {% do store_raw_result('main', code='PUBLISHED', **result) %}
{% endmacro %}
