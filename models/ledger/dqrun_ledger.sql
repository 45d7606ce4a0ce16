{{ config(materialized='dq_ledger') }}
-- The materialization creates this table and the others of the ledger; see macros/ledger/tables.sql.
select {{ dqrun._ledger_format() }} as format_version
