{#- Write, audit, publish. The results are committed before the gate decides, so a closed gate keeps them. -#}
{% materialization dq_gate, default %}
    {% set gate = dqrun._prepare_gate() %}
    {% set relation = this.incorporate(type='table') %}
    {% set is_dry_run = dqrun._is_empty_run() %}

    {% do dqrun._run_outer_hooks(pre_hooks) %}
    {#- Builds of one table take turns, so that each selects from what the last has published. The commit also begins
        a transaction, which on PostgreSQL nothing else would after those hooks. -#}
    {% set may_have_waited = dqrun._commit_holding(relation) %}
    {% set batch = dict(gate.batch, started_at=dqrun._now()) %}
    {% set must_know = gate.publish != 'replace' or not dqrun._replaces_unseen_table() %}
    {% set existing = load_cached_relation(this) or (relation if must_know and dqrun._describe(relation) else none) %}
    {% set rebuilds = gate.publish == 'replace' or not existing or not existing.is_table or should_full_refresh() %}
    {% set gate = dict(gate, rebuilds=rebuilds) %}
    {% do dqrun._note_if_no_table(gate, existing) %}
    {% if dqrun._only_adds(gate.publish) and not rebuilds and not is_dry_run %}
        {% do dqrun._refuse(batch, dqrun._overlap_fault(batch)) %}
    {% endif %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% do write(sql) %}
    {% set batch = dqrun._with_stage_beside_table(batch, gate) if rebuilds and not is_dry_run else batch %}
    {% set stage = dqrun._work_table(batch, 'stage') %}
    {#- A select can give rows even from empty inputs, and under --empty nothing has checked them. -#}
    {% do dqrun._stage_model(stage, 'select * from (\n' ~ sql ~ '\n) as gated limit 0' if is_dry_run else sql) %}
    {% if not rebuilds %}{% do dqrun._cast_stage_to_table(stage, relation) %}{% endif %}
    {% set columns = dqrun._columns_of(stage) %}

    {% set audit = {'has_drop_rules': false, 'batch': batch} if is_dry_run
        else dqrun._audit_gate(gate, batch, columns, gate.has_open_builds or may_have_waited) %}

    {% do dqrun._publish_gate(gate, audit, columns, existing) %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {#- DuckDB has no grants, and dbt 2 fails as it tries to say so. -#}
    {% if dqrun._is_dbt_1() %}
        {% do apply_grants(relation, config.get('grants'), should_revoke(existing, full_refresh_mode=rebuilds)) %}
    {% endif %}
    {% do persist_docs(relation, model) %}
    {% do dqrun._finish_gate(audit) %}
    {% do dqrun._run_outer_hooks(post_hooks) %}

    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
