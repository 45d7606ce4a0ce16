{#- The stored format version, or none when the target has no ledger. -#}
{% macro _stored_format(read={}) %}
    {% set table = dqrun._small_table(dqrun._ledger(), read) %}
    {{ return(table.rows | map('first') | map('int') | max if table and table.rows else none) }}
{% endmacro %}

{% macro _refuse_newer_ledger(stored) %}
    {% if stored is not none and stored > dqrun._ledger_format() %}
        {% do dqrun._fail('The ledger in schema ' ~ dqrun._ledger().schema ~ ' has format ' ~ stored
            ~ ', written by a newer dqrun; this one writes format ' ~ dqrun._ledger_format()
            ~ '. Nothing was changed. Upgrade dqrun.') %}
    {% endif %}
{% endmacro %}

{#- Called before any write, because a selection such as slim CI's may leave out the ledger's own node. -#}
{% macro _ensure_ledger(read={}) %}
    {% set read = read or dqrun._read_tables([{'relation': dqrun._ledger()}]) %}
    {% set stored = dqrun._stored_format(read) %}
    {% do dqrun._refuse_newer_ledger(stored) %}
    {% if stored == dqrun._ledger_format() %}
        {{ return(dqrun._require_own_ledger(dqrun._small_table(dqrun._ledger(), read))) }}
    {% endif %}

    {% if dqrun._lock_ledger() %}{{ return(dqrun._build_ledger()) }}{% endif %}
    {#- Gates on other threads may be here too, and there is no lock to wait on. -#}
    {% set claim = 'dqrun_claim_' ~ dqrun._new_id() %}
    {% for attempt in range(600) %}
        {% set is_builder = dqrun._claim_ledger(claim) %}
        {% if is_builder %}
            {% do dqrun._build_ledger() %}
        {% else %}
            {% do dqrun._pause() %}
            {% do dqrun._commit() %}
        {% endif %}
        {% if is_builder or dqrun._stored_format() == dqrun._ledger_format() %}
            {{ return(dqrun._release_ledger(claim)) }}
        {% endif %}
    {% endfor %}
    {% do dqrun._fail('The ledger could not be created. Run `dbt build --select package:dqrun` to see why.') %}
{% endmacro %}

{#- The format that can be read, or none. Reading creates no ledger, and a newer one has every column that is known. -#}
{% macro _upgrade_to_read() %}
    {% set stored = dqrun._stored_format() %}
    {% if stored is not none and stored < dqrun._ledger_format() and dqrun._may_alter(dqrun._ledger('batch')) %}
        {% do dqrun._build_ledger() %}
        {{ return(dqrun._ledger_format()) }}
    {% endif %}
    {{ return(stored) }}
{% endmacro %}

{#- Creates what is missing, which is also the upgrade from any older format. -#}
{% macro _build_ledger() %}
    {#- A new transaction, so that it sees what another thread has just committed. -#}
    {% do dqrun._commit() %}
    {% do dqrun._lock_ledger() %}
    {% set stored = dqrun._stored_format() %}
    {% do dqrun._refuse_newer_ledger(stored) %}
    {% do dqrun._ensure_schema(dqrun._ledger()) %}
    {% for name, table in dqrun._ledger_tables().items()
        if stored is none or dqrun._may_alter(dqrun._ledger(name)) %}
        {% do dqrun._ensure_table(dqrun._ledger(name), table) %}
    {% endfor %}
    {#- Another role adds the missing tables, and leaves the rest of the upgrade to the owner. -#}
    {% if stored != dqrun._ledger_format() and dqrun._may_alter(dqrun._ledger('batch')) %}
        {% do dqrun._create_mart_views() %}
        {% do dqrun._record_format() %}
    {% endif %}
    {% do dqrun._ensure_partition(dqrun._ledger('result'), none) %}
    {% do dqrun._commit() %}
{% endmacro %}

{#- `columns` are those that it has, where the caller has just asked. -#}
{% macro _ensure_table(relation, table, columns=none) %}
    {% set existing = (columns or dqrun._describe(relation)) | map(attribute='name') | list %}
    {% if not existing %}
        {% do dqrun._create_table(relation, table) %}
    {% endif %}
    {% set missing = {} %}
    {% for name, type in table.columns.items() if existing and name not in existing %}
        {% do missing.update({name: type}) %}
    {% endfor %}
    {% do dqrun._add_columns(relation, missing) if missing %}
{% endmacro %}

{#- The runner has a mart without a `dbt build`. Views only ever gain columns at the end, so they can be replaced. -#}
{% macro _create_mart_views() %}
    {#- Once dbt's cache has the views, it takes their schema to hold nothing else. -#}
    {% set proof = none if dqrun._is_proven_adapter() else dqrun._known_proof_table() %}
    {% do adapter.cache_added(proof) if proof %}
    {% for node in graph.nodes.values() if node['package_name'] == 'dqrun' and node['fqn'][1] == 'mart'
        and node['resource_type'] == 'model' and node['config']['materialized'] == 'view'
        and dqrun._may_alter(dqrun._writable_relation(node, node.alias)) %}
        {% set view = dqrun._writable_relation(node, node.alias).incorporate(type='view') %}
        {% do dqrun._ensure_schema(view) %}
        {#- Before the self-test it was a placeholder, whose column not every warehouse lets a new view lack. -#}
        {% if not dqrun._is_proven_adapter() %}{% do dqrun._execute('drop view if exists ' ~ view) %}{% endif %}
        {% do dqrun._execute('create or replace view ' ~ view ~ ' as\n' ~ dqrun['_' ~ node.name]()) %}
        {#- Where names are folded, dbt takes a relation that it has not made for one that differs in case. -#}
        {% do adapter.cache_added(view.incorporate(dbt_created=true)) %}
    {% endfor %}
{% endmacro %}

{#- Ignores --full-refresh and --empty: the history is never rebuilt. -#}
{% materialization dq_ledger, default %}
    {% if dqrun._awaits_selftest() %}
        {% do store_raw_result('main', code='OK', rows_affected=0, message='NOT BUILT ON THIS RELEASE OF THE WAREHOUSE'
            if dqrun._why_unsupported() else 'NOT BUILT UNTIL dqrun.selftest HAS RUN') %}
        {{ return({'relations': []}) }}
    {% endif %}
    {#- A gate that is made by config has no edge to this node, and may be creating the ledger at this moment. -#}
    {% set is_current = dqrun._stored_format() == dqrun._ledger_format() %}
    {% do dqrun._ensure_ledger() %}
    {% do dqrun._build_ledger() if is_current %}
    {% do store_raw_result('main', code='OK', rows_affected=0, message='LEDGER FORMAT ' ~ dqrun._ledger_format()) %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
