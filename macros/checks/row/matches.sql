{% macro _about_matches() %}{{ return({'needs': ['check_value'], 'says': '{columns} must match {expected}'}) }}{% endmacro %}

{% macro dq_check_matches(column, rule) %}
    {% do rule.update(expected=rule.check_value) %}
    {{ return(dqrun._matches_regex(rule, 'check_value', rule.columns[0].text)) }}
{% endmacro %}
