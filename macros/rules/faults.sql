{#- Faults are collected and raised together, so that one run names every wrong cell. -#}

{% macro _fault(rule, cell, message) %}
    {% set in_execute = cell in ('rule_process_step_code', 'threshold_pass_percent', 'data_quality_data_source_code') %}
    {% do rule.faults.append({
        'rule_id': rule.id,
        'cell': cell,
        'at': rule.cells.get('_execute_at' if in_execute else '_at'),
        'message': 'Rule ' ~ rule.id ~ (' (' ~ rule.rule_name ~ ')' if rule.rule_name else '') ~ ', ' ~ cell ~ ': ' ~ message,
    }) %}
{% endmacro %}

{% macro _faults_of(rules) %}{{ return(rules | map(attribute='faults') | sum(start=[])) }}{% endmacro %}

{% macro _raise_faults(faults) %}{% if faults %}{% do dqrun._fail(dqrun._word_faults(faults)) %}{% endif %}{% endmacro %}

{% macro _word_faults(faults) %}
    {% set lines = [] %}
    {% for fault in faults %}{% do lines.append((fault.at ~ ': ' if fault.at else '') ~ fault.message) %}{% endfor %}
    {{ return(lines | unique | join('\n')) }}
{% endmacro %}
