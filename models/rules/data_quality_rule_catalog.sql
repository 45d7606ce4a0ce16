{{ config(materialized='table') }}
-- depends_on: {{ ref('data_quality_rule') }}, {{ ref('data_quality_rule_execute') }}
{{ dqrun._rule_catalog() }}
