{% macro _about_is_type() %}{{ return({'needs': ['check_value']}) }}{% endmacro %}

{% macro dq_check_is_type(column, rule) %}
    {% set type = dqrun._choice(rule, ['integer', 'bigint', 'decimal', 'boolean'], default='integer') %}
    {% do rule.update(expected='readable as ' ~ type) %}
    {{ return(dqrun._text_as(type, rule.columns[0].text).reads) }}
{% endmacro %}
