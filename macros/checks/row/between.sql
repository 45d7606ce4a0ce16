{% macro _about_between() %}{{ return({'takes': ['min_value', 'max_value', 'check_value']}) }}{% endmacro %}

{% macro dq_check_between(column, rule) %}{{ return(dqrun._in_range(column, rule, strict=false)) }}{% endmacro %}

{% macro _in_range(column, rule, strict) %}
    {% set type = dqrun._choice(rule, ['integer', 'bigint', 'decimal', 'date', 'timestamp']) %}
    {% if not type %}
        {% set condition = dqrun._within_bounds(rule, column, rule.columns[0].kind, strict) %}
        {#- Only the warehouse can read a bound of a type such as time or interval. -#}
        {% for cell in ('min_value', 'max_value') if rule.columns[0].kind == 'other' and rule[cell] and rule.readings.get(cell, {}) is not none %}
            {% do dqrun._probe(rule, cell, '(' ~ column ~ ' <= ' ~ dqrun.literal(rule[cell]) ~ ')') %}
        {% endfor %}
        {{ return(condition) }}
    {% endif %}
    {% set typed = dqrun._text_as(type, rule.columns[0].text) %}
    {% if type == 'decimal' %}{% do rule.update(digits=[20, 18]) %}{% endif %}
    {{ return('case when ' ~ typed.reads ~ ' then ' ~ dqrun._within_bounds(rule, typed.value, typed.kind, strict) ~ ' else false end') }}
{% endmacro %}
