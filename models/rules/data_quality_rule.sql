-- Stands in until the project has its own data_quality_rule, so that dqrun can say what to add.
-- Without it dbt would stop at parsing with "node is disabled".
{{ config(materialized='ephemeral', enabled=(project_name != 'dqrun'), docs={'show': false}) }}
select 1 as placeholder
