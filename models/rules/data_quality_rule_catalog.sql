{#- Off unless asked for: dbt warns when a package's model refs the root project without naming it, and stops parsing
    when it names it and the seeds are not there yet. -#}
{{ config(materialized='table', enabled=var('dq_rule_catalog', project_name == 'dqrun')) }}
-- depends_on: {{ ref(project_name, 'data_quality_rule') }}, {{ ref(project_name, 'data_quality_rule_execute') }}
{{ dqrun._rule_catalog() }}
