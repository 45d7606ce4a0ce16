{#- Stands in for a table that stewards maintain with a tool of their own. -#}
{% macro create_steward_table() %}
    {% call statement() %}
        create schema if not exists stewards;
        create table if not exists stewards.branch_rules as
        select
            'payment' as data_source, 301 as data_quality_rule_id, 'Open branch' as rule_name, 'DROP' as rule_type_code,
            'branch' as data_name, 'in_set' as check_name, 'B01|B02' as check_value, '' as min_value, '' as max_value
    {% endcall %}
    {% do adapter.commit() %}
{% endmacro %}
