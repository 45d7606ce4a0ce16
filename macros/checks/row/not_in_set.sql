{% macro _about_not_in_set() %}{{ return(dqrun._about_in_set()) }}{% endmacro %}

{% macro dq_check_not_in_set(column, rule) %}
    {% set listed = dqrun.dq_check_in_set(column, rule) %}
    {% do rule.update(expected=rule.expected.replace('one of', 'none of', 1)) %}
    {{ return('not (' ~ listed ~ ')') }}
{% endmacro %}
