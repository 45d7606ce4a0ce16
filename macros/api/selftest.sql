{% macro selftest() %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set items, lines = dqrun._selftest(), [] %}
    {% for item in items %}
        {% do lines.append(item.outcome.ljust(15) ~ item.name) %}
        {% for problem in item.problems %}
            {% do lines.append('    ' ~ problem.message ~ ('\n' ~ problem.sql if problem.sql else '')) %}
        {% endfor %}
    {% endfor %}
    {% do log(dqrun._printable_lines(lines | join('\n')), info=true) %}
    {% set wrong = items | selectattr('outcome', 'eq', 'wrong') | map(attribute='name') | join(', ') %}
    {% if wrong %}
        {% do dqrun._stop('The self-test found these wrong in target ' ~ target.name ~ ': ' ~ wrong
            ~ '. What needs them is refused there. Please report this with the log above.') %}
    {% endif %}
    {% do log('dqrun ' ~ dqrun._version() ~ ' has passed its self-test in target ' ~ target.name ~ '.', info=true) %}
{% endmacro %}
