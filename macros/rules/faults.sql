{#- What is wrong is collected and raised together, so that one run names every wrong cell. Helpers return `errors`,
    pairs of (cell, message). A rule keeps them as `faults`, which also say which rule it is and where it stands. -#}

{#- Blank entries of `errors` are left out, so that a list of them can be written as [(cell, message) if wrong]. -#}
{% macro _with_errors(rule, errors) %}
    {% set faults = [] %}
    {% for cell, message in errors | select %}
        {% set in_execute = cell in ('rule_process_step_code', 'threshold_pass_percent') %}
        {% set name = ' (' ~ rule.rule_name ~ ')' if rule.rule_name else '' %}
        {% do faults.append({
            'rule_id': rule.id, 'cell': cell, 'at': rule.cells.get('_execute_at' if in_execute else '_at'),
            'message': 'Rule ' ~ rule.id ~ name ~ ', ' ~ cell ~ ': ' ~ message,
        }) %}
    {% endfor %}
    {{ return(dict(rule, faults=rule.faults + faults) if faults else rule) }}
{% endmacro %}

{% macro _faults_of(rules) %}{{ return(rules | map(attribute='faults') | sum(start=[])) }}{% endmacro %}

{% macro _raise_faults(faults) %}{% do dqrun._fail(dqrun._word_faults(faults)) if faults %}{% endmacro %}

{% macro _word_faults(faults) %}
    {% set lines = [] %}
    {% for fault in faults %}{% do lines.append((fault.at ~ ': ' if fault.at else '') ~ fault.message) %}{% endfor %}
    {{ return(lines | unique | join('\n')) }}
{% endmacro %}
