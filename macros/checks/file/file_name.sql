{% macro dq_check_file_name(column, rule) %}
    {% set match = {'expected': rule.check_value, 'condition': '_dq_actual = ' ~ dqrun.literal(rule.check_value)}
        if 'check_value' in rule.readings else dqrun._matches_regex(rule, '_dq_actual') %}
    {% set name = dqrun._as_text(dqrun.literal(rule.scope.batch.file_name), 'text') %}
    {{ return(dqrun._test(rule, actual=name, kind='text', **match)) }}
{% endmacro %}
