{% macro dq_check_any_present(column, rule) %}
    {% set present = [] %}
    {% for each in rule.columns %}{% do present.append(dqrun._has_content(each)) %}{% endfor %}
    {{ return(dqrun._test(rule, 'at least one that is not blank', present | join(' or '))) }}
{% endmacro %}
