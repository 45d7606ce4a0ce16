{#- Whether a step that fails leaves nothing behind. dbt 2 commits each call by itself. -#}
{% macro _has_transactions() %}{{ return(adapter.dispatch('dq_has_transactions', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_has_transactions() %}{{ return(dqrun._is_dbt_1()) }}{% endmacro %}

{#- Keeps what was done so far. The next statement is in a transaction again. -#}
{% macro _commit() %}{% do adapter.dispatch('dq_commit', 'dqrun')() %}{% endmacro %}

{% macro default__dq_commit() %}
    {% if dqrun._has_transactions() %}
        {#- dbt refuses to commit when no transaction is open. -#}
        {% do dqrun._execute('select 1') %}
        {% do adapter.commit() %}
    {% endif %}
{% endmacro %}

{#- dbt-postgres leaves BEGIN to its driver, which does not notice a COMMIT sent as SQL. After adapter.commit() every
    statement would therefore commit by itself, and readers would see a replaced table empty. -#}
{% macro postgres__dq_commit() %}{% do dqrun._execute('commit; begin') %}{% endmacro %}

{#- As _commit, but first waits for other builds of a table, and keeps them waiting until the next transaction ends. -#}
{% macro _commit_holding(relation) %}{% do adapter.dispatch('dq_commit_holding', 'dqrun')(relation) %}{% endmacro %}
{% macro default__dq_commit_holding(relation) %}{% do dqrun._commit() %}{% endmacro %}

{#- The session's lock only bridges the commit. The transaction's then ends with the build, however that ends, and also
    on a connection that is used again. -#}
{% macro postgres__dq_commit_holding(relation) %}
    {% set key = 'hashtextextended(' ~ dqrun.literal('dqrun gate ' ~ relation) ~ ', 0)' %}
    {% do dqrun._execute('select pg_advisory_lock(' ~ key ~ '); commit; begin; '
        ~ 'select pg_advisory_xact_lock(' ~ key ~ '); select pg_advisory_unlock(' ~ key ~ ')') %}
{% endmacro %}

{#- A model's hooks that are marked to run before or after its transaction. -#}
{% macro _run_outer_hooks(hooks) %}
    {% if dqrun._has_transactions() %}{{ return(run_hooks(hooks, inside_transaction=false)) }}{% endif %}
    {#- dbt would send a COMMIT before them. -#}
    {% for hook in hooks if not hook['transaction'] %}{% do run_hooks([dict(hook, transaction=true)]) %}{% endfor %}
{% endmacro %}
