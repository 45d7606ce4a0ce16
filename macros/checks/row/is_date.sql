{% macro dq_check_is_date(column, rule) %}
    {% set format = rule.check_value or '%Y-%m-%d' %}
    {% set pattern = dqrun._calendar_pattern(format) if modules.re.search('%-?[YymdbB]', format) else none %}
    {% set condition = dqrun._matches(rule.columns[0].text, pattern or '') %}
    {{ return(dqrun._test(rule, 'a real date as ' ~ format, condition, errors=[
        ('check_value', '"' ~ format ~ '" is not a date format that is_date knows. Write one such as %d/%m/%Y, '
            ~ 'from %Y %y %m %-m %b %B %d %-d %H %-H %I %-I %M %S %f %p %z.') if not pattern
    ])) }}
{% endmacro %}
