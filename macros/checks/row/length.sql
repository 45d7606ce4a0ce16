{% macro dq_check_length(column, rule) %}
    {{ return(dqrun._test(rule, **dqrun._exactly_or_within(rule, 'length(' ~ rule.columns[0].text ~ ')', 'integer'))) }}
{% endmacro %}
