{% macro _about_length() %}
    {{ return({'takes': ['check_value', 'min_value', 'max_value'], 'says': 'the length of {columns} must be {expected}'}) }}
{% endmacro %}

{% macro dq_check_length(column, rule) %}
    {{ return(dqrun._exactly_or_within(rule, 'length(' ~ rule.columns[0].text ~ ')', 'integer')) }}
{% endmacro %}
