{% macro dq_check_between(column, rule, strict=false) %}
    {% set type = dqrun._choice(rule, ['integer', 'bigint', 'decimal', 'date', 'timestamp']) %}
    {% if type.word %}
        {% set typed = dqrun._text_as(type.word, rule.columns[0].text) %}
        {% set bounds = dqrun._within_bounds(rule, typed.value, typed.kind, strict, digits=[20, 18]) %}
        {% set condition = 'case when ' ~ typed.reads ~ ' then ' ~ bounds.condition ~ ' else false end' %}
        {{ return(dqrun._test(rule, bounds.expected, condition, errors=bounds.errors)) }}
    {% endif %}
    {% set kind, probes = rule.columns[0].kind, [] %}
    {#- Only the warehouse can read a bound of a type such as time or interval. -#}
    {% for cell in ('min_value', 'max_value')
        if kind == 'other' and rule[cell] and rule.readings.get(cell, {}) is not none %}
        {% do probes.append(dqrun._probe(rule, cell, '(' ~ column ~ ' <= ' ~ dqrun.literal(rule[cell]) ~ ')')) %}
    {% endfor %}
    {% set bounds = dqrun._within_bounds(rule, column, kind, strict) %}
    {{ return(dqrun._test(rule, bounds.expected, bounds.condition, errors=type.errors + bounds.errors,
        probes=probes)) }}
{% endmacro %}
