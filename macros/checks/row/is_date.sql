{% macro _about_is_date() %}{{ return({'takes': ['check_value']}) }}{% endmacro %}

{% macro dq_check_is_date(column, rule) %}
    {% set format = rule.check_value or '%Y-%m-%d' %}
    {% set pattern = dqrun._calendar_pattern(format) %}
    {% if not pattern or not modules.re.search('%-?[YymdbB]', format) %}
        {% do dqrun._fault(rule, 'check_value', '"' ~ format ~ '" is not a date format that is_date knows. Write one such as %d/%m/%Y, '
            ~ 'from %Y %y %m %-m %b %B %d %-d %H %-H %I %-I %M %S %f %p %z.') %}
    {% endif %}
    {% do rule.update(expected='a real date as ' ~ format) %}
    {{ return(dqrun._matches(rule.columns[0].text, pattern or '')) }}
{% endmacro %}
