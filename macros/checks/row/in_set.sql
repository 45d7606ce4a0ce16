{% macro _about_in_set() %}{{ return({'needs': ['check_value']}) }}{% endmacro %}

{% macro dq_check_in_set(column, rule) %}
    {% set items = dqrun._typed_list(rule) %}
    {% do rule.update(expected='one of ' ~ items | map(attribute='text') | join(', ')) %}
    {#- A type that dqrun does not know, such as an enum, may refuse a listed value; its text cannot. -#}
    {{ return((rule.columns[0].text if rule.columns[0].kind == 'other' else column) ~ ' in (' ~ items | map(attribute='sql') | join(', ') ~ ')') }}
{% endmacro %}
