{% macro dq_check_is_type(column, rule) %}
    {% set type = dqrun._choice(rule, ['integer', 'bigint', 'decimal', 'boolean'], default='integer') %}
    {% set condition = dqrun._text_as(type.word, rule.columns[0].text).reads %}
    {{ return(dqrun._test(rule, 'readable as ' ~ type.word, condition, errors=type.errors)) }}
{% endmacro %}
