{% macro _about_not_null() %}{{ return({'nulls': 'FAIL', 'columns': 'several'}) }}{% endmacro %}

{% macro dq_check_not_null(column, rule) %}
    {% if rule.null_policy == 'PASS' %}
        {% do dqrun._fault(rule, 'null_policy', 'with PASS, not_null could never fail. Clear the cell, or make the rule inactive.') %}
    {% endif %}
    {% do rule.update(expected='not NULL') %}
    {{ return(column ~ ' is not null') }}
{% endmacro %}
