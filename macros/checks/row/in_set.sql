{% macro _about_in_set() %}{{ return({'needs': ['check_value']}) }}{% endmacro %}

{% macro dq_check_in_set(column, rule) %}
    {% set items = dqrun._typed_list(rule) %}
    {% do rule.update(expected='one of ' ~ items | map(attribute='text') | join(', ')) %}
    {% set conditions = [] %}
    {% for is_day, some in items | groupby('is_day') %}
        {% do conditions.append(dqrun._as_listed(rule.columns[0], is_day) ~ ' in (' ~ some | map(attribute='sql') | join(', ') ~ ')') %}
    {% endfor %}
    {{ return(conditions | join(' or ')) }}
{% endmacro %}

{#- What a listed value is compared with. A date stands for its whole day, as it does in a bound. A type that dqrun
    does not know, such as an enum, may refuse a listed value; its text cannot. -#}
{% macro _as_listed(column, is_day) %}
    {{ return('cast(' ~ column.value ~ ' as date)' if is_day else column.text if column.kind == 'other' else column.value) }}
{% endmacro %}
