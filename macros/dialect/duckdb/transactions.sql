{% macro duckdb__dq_why_unsupported() %}
    {{ return('dqrun needs transactions, or a failure could lose rows. Remove disable_transactions from target '
        ~ target.name ~ ' in profiles.yml.' if dqrun._is_dbt_1() and adapter.disable_transactions() else none) }}
{% endmacro %}

{% macro duckdb__dq_pause() %}{% do dqrun._execute('select sleep_ms(100)') %}{% endmacro %}

{#- Each thread attaches an empty database, which no crash can leave behind, and may build if it then finds no other's.
    All but the first by name step back, so that the first is soon alone. -#}
{% macro duckdb__dq_claim_ledger(claim) %}
    {% do dqrun._execute("attach if not exists ':memory:' as " ~ claim) %}
    {% set claims = dqrun._query(
        "select database_name from duckdb_databases() where database_name like 'dqrun_claim_%' order by 1") %}
    {% if claims[0].database_name != claim %}{% do dqrun._release_ledger(claim) %}{% endif %}
    {{ return(claims | length == 1) }}
{% endmacro %}

{% macro duckdb__dq_release_ledger(claim) %}{% do dqrun._execute('detach database if exists ' ~ claim) %}{% endmacro %}
