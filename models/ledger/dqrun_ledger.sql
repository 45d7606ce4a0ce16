{{ config(materialized='dq_ledger') }}
{% if execute and model.config.materialized != 'dq_ledger' %}
    {% do dqrun._stop("dbt_project.yml sets +materialized for every package, which would replace dqrun's ledger. "
        ~ "Under `models:`, move that setting beneath the name of your project.") %}
{% endif %}
-- The materialization creates this table and the others of the ledger; see macros/ledger/tables.sql.
select {{ dqrun._ledger_format() }} as format_version
