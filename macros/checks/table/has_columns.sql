{% macro dq_check_has_columns(column, rule) %}
    {% set items, findings = dqrun._split_list(rule.check_value), [] %}
    {% for item in items %}
        {% set name, colon, type = item.partition(':') | map('trim') | list %}
        {% set found = dqrun._find_column(rule.scope.columns or [], name) %}
        {% set problem = 'missing' if not found
            else 'is ' ~ found.type ~ ', not ' ~ type if type and not dqrun._has_type(found, type.lower()) else none %}
        {% do findings.append({'row_identifier': name, 'data_value': problem or found.type,
            'failed': 1 if problem else 0}) %}
    {% endfor %}
    {{ return(dqrun._test(
        rule, 'the columns ' ~ items | join(', '), findings=dqrun._select_findings(findings), as_one=true,
        errors=[('check_value', 'the list is empty. Write name or name:type, with | between them.') if not items]
    )) }}
{% endmacro %}
