{% macro dq_check_matches(column, rule) %}
    {{ return(dqrun._test(rule, **dqrun._matches_regex(rule, rule.columns[0].text))) }}
{% endmacro %}
