{% macro _about_any_present() %}
    {{ return({'columns': 'several', 'nulls': 'FAIL', 'null_needs_all': true, 'says': '{columns} must have {expected}'}) }}
{% endmacro %}

{% macro dq_check_any_present(column, rule) %}
    {% do rule.update(expected='at least one that is not blank') %}
    {% set present = [] %}
    {% for each in rule.columns %}{% do present.append(dqrun._has_content(each)) %}{% endfor %}
    {{ return(present | join(' or ')) }}
{% endmacro %}
