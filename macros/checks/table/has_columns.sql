{% macro _about_has_columns() %}
    {{ return({'kind': 'table', 'columns': 'label', 'needs': ['check_value'], 'lists_findings': true, 'says': 'the table must have {expected}'}) }}
{% endmacro %}

{% macro dq_check_has_columns(column, rule) %}
    {% set items = dqrun._split_list(rule.check_value) %}
    {% do rule.update(expected='the columns ' ~ items | join(', ')) %}
    {% set findings = [] %}
    {% for item in items %}
        {% set name, colon, type = item.partition(':') | map('trim') | list %}
        {% set found = dqrun._find_column(rule.scope.columns or [], name) %}
        {% set problem = 'missing' if not found
            else 'is ' ~ found.type ~ ', not ' ~ type if type and not dqrun._has_type(found, type.lower()) else none %}
        {% do findings.append({'row_identifier': name, 'data_value': problem or found.type, 'failed': 1 if problem else 0}) %}
    {% else %}
        {% do dqrun._fault(rule, 'check_value', 'the list is empty. Write name or name:type, with | between them.') %}
    {% endfor %}
    {{ return({'findings': dqrun._select_findings(findings), 'as_one': true}) }}
{% endmacro %}
