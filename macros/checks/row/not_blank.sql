{% macro dq_check_not_blank(column, rule) %}
    {{ return(dqrun._test(rule, 'not blank', dqrun._has_content(rule.columns[0]))) }}
{% endmacro %}

{#- Unicode's white space, spelt out because \s differs between warehouses. -#}
{% macro _has_content(column) %}
    {% set space = '[\\t-\\r \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]' %}
    {{ return('not ' ~ dqrun._matches(column.text, space ~ '*')) }}
{% endmacro %}
