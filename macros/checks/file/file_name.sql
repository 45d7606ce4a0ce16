{% macro _about_file_name() %}
    {{ return({'kind': 'file', 'steps': ['PRE_STAGE'], 'columns': 'label', 'needs': ['check_value'], 'says': 'the file name must match {expected}'}) }}
{% endmacro %}

{% macro dq_check_file_name(column, rule) %}
    {% do rule.update(expected=rule.check_value) %}
    {{ return({
        'actual': dqrun._as_text(dqrun.literal(rule.scope.batch.file_name), 'text'),
        'kind': 'text',
        'passes': '_dq_actual = ' ~ dqrun.literal(rule.check_value) if 'check_value' in rule.readings
            else dqrun._matches_regex(rule, 'check_value', '_dq_actual'),
    }) }}
{% endmacro %}
