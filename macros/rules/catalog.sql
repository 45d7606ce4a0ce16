{#- The select behind data_quality_rule_catalog. A wrong rule fails that model. No gate depends on it, so gates with
    other rules still publish. -#}
{% macro _rule_catalog() %}
    {% set columns = {
        'data_quality_data_source_code': 'text', 'data_quality_rule_id': 'integer', 'rule_process_step_code': 'text',
        'threshold_pass_percent': 'decimal(12,9)', 'rule_name': 'text', 'rule_type_code': 'text', 'check_name': 'text',
    } %}
    {% for name in dqrun._rule_table_columns().data_quality_rule.optional %}
        {% do columns.update({name: 'text'}) %}
    {% endfor %}
    {% set is_built = execute and dqrun._command() in ('run', 'build', 'retry') and not dqrun._is_empty_run() %}
    {% set assigned = dqrun._assignments(dqrun._read_rule_tables()) if is_built else {'cells': [], 'faults': []} %}
    {% set rules = dqrun._parse_rules(assigned.cells) %}
    {% do dqrun._raise_faults(assigned.faults + dqrun._faults_of(rules)) %}
    {{ return(dqrun._select_values(columns, rules)) }}
{% endmacro %}
