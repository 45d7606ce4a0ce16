{#- Whether a step that fails leaves nothing behind. dbt 2 runs each call on a new connection, and commits it. -#}
{% macro _has_transactions() %}{{ return(adapter.dispatch('dq_has_transactions', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_has_transactions() %}{{ return(dqrun._is_dbt_1()) }}{% endmacro %}

{#- Whether what a statement sets, such as a temporary function, lasts until the next. -#}
{% macro _keeps_session() %}{{ return(adapter.dispatch('dq_keeps_session', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_keeps_session() %}{{ return(dqrun._is_dbt_1()) }}{% endmacro %}

{#- Runs statements so that readers see all of them or none, where the warehouse can. -#}
{% macro _execute_together(statements) %}
    {% if dqrun._is_dbt_1() or statements | length < 2 and ';' not in statements | join %}
        {% for statement in statements %}{% do dqrun._execute(statement) %}{% endfor %}
    {% else %}
        {% do dqrun._execute((['begin'] + statements + ['commit']) | join('\n;\n')) %}
    {% endif %}
{% endmacro %}

{#- The dialects of other warehouses rely on one connection, for their locks and to swap a table. -#}
{% macro _runs_on_this_dbt() %}{{ return(dqrun._is_dbt_1() or adapter.type() == 'duckdb') }}{% endmacro %}

{#- Keeps what was done so far, and begins the next transaction. adapter.commit() would not do: it refuses when nothing
    has begun, and after it dbt-postgres would let every statement commit by itself. -#}
{% macro _commit() %}{% do dqrun._execute('commit; begin') if dqrun._has_transactions() %}{% endmacro %}

{#- As _commit, but first waits for other builds of a table, and keeps them waiting until the next transaction ends.
    Returns false where the warehouse cannot. -#}
{% macro _commit_holding(relation) %}
    {{ return(adapter.dispatch('dq_commit_holding', 'dqrun')(relation)) }}
{% endmacro %}
{% macro default__dq_commit_holding(relation) %}{% do dqrun._commit() %}{{ return(false) }}{% endmacro %}

{#- Commits, and begins no other. Only where there are transactions. -#}
{% macro _end_transaction() %}{% do dqrun._commit() %}{% do adapter.commit() %}{% endmacro %}

{#- dbt commits nothing after an operation or an on-run hook, so what a project runs next would be rolled back with a
    transaction that was left open. In a model's hook, the transaction is the model's. -#}
{% macro _end_operation() %}
    {% if dqrun._has_transactions() and (dqrun._command() == 'run-operation' or model.resource_type == 'operation') %}
        {% do dqrun._end_transaction() %}
    {% endif %}
{% endmacro %}

{#- A model's hooks that are marked to run before or after its transaction. -#}
{% macro _run_outer_hooks(hooks) %}
    {% set outer = hooks | rejectattr('transaction') | list %}
    {% if outer and dqrun._has_transactions() %}
        {% do dqrun._end_transaction() %}
        {{ return(run_hooks(outer, inside_transaction=false)) }}
    {% endif %}
    {#- dbt would send a COMMIT before them. -#}
    {% for hook in outer %}
        {% do run_hooks([{'sql': hook['sql'], 'transaction': true}]) %}
    {% endfor %}
{% endmacro %}

{#- Keeps other processes from changing the ledger's structure until the transaction ends. False if it cannot. -#}
{% macro _lock_ledger() %}{{ return(adapter.dispatch('dq_lock_ledger', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_lock_ledger() %}{{ return(false) }}{% endmacro %}

{% macro _pause() %}{% do adapter.dispatch('dq_pause', 'dqrun')() %}{% endmacro %}
{% macro default__dq_pause() %}{% do dqrun._execute('select 1') %}{% endmacro %}

{#- Where _lock_ledger cannot: whether the thread with this `claim` is now the only one that may build the ledger.
    The threads of dbt 1 share `graph`, and those of dbt 2 only the warehouse. -#}
{% macro _claim_ledger(claim) %}
    {{ return(graph.setdefault('dqrun_claim', claim) == claim if dqrun._is_dbt_1()
        else adapter.dispatch('dq_claim_ledger', 'dqrun')(claim)) }}
{% endmacro %}

{% macro default__dq_claim_ledger(claim) %}{{ return(true) }}{% endmacro %}

{% macro _release_ledger(claim) %}
    {% if not dqrun._is_dbt_1() %}
        {% do adapter.dispatch('dq_release_ledger', 'dqrun')(claim) %}
    {% elif graph.get('dqrun_claim') == claim %}
        {% do graph.pop('dqrun_claim') %}
    {% endif %}
{% endmacro %}
{% macro default__dq_release_ledger(claim) %}{% endmacro %}
