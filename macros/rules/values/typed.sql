{#- Expected values. A cell is read here, strictly, because a warehouse's own cast would round 1.5 or guess at a date. -#}

{% macro value(rule, cell) %}
    {% set typed = dqrun._typed(rule, cell, rule.columns[0].kind if rule.columns else 'text') %}
    {{ return(typed.sql if typed else none) }}
{% endmacro %}

{#- {sql, text, order, is_day} for a cell, or for one `item` of its list. None when it is blank or wrong. -#}
{% macro _typed(rule, cell, kind, item=none) %}
    {% set text = item or rule[cell] %}
    {% if text is none %}{{ return(none) }}{% endif %}
    {% set readings = rule['readings'].get(cell, {}) %}
    {% if readings is none or kind == 'other' %}
        {#- A control value or a type that is not known here. -#}
        {{ return({'sql': dqrun.literal(text), 'text': text, 'order': none, 'is_day': false}) }}
    {% endif %}

    {% if kind in ('integer', 'decimal', 'double') %}
        {% set typed = dqrun._typed_number(text if item else readings.get('#number', text), kind, rule) %}
        {% set wanted = 'a whole number' if kind == 'integer' else 'a number such as 1234.56, with no thousands separator' %}
        {% set wanted = wanted ~ (', of up to 38 digits' if modules.re.search('[0-9]{39}|[0-9][eE]', text) else '') %}
    {% elif kind in ('date', 'timestamp') %}
        {% set typed = dqrun._typed_moment(text if item else readings.get(rule.columns[0].name.lower(), text), kind) %}
        {% set wanted = 'a real date written as YYYY-MM-DD' ~ (' or YYYY-MM-DD HH:MM:SS' if kind == 'timestamp' else '') %}
    {% elif kind == 'boolean' %}
        {% set truth = 'true' if text.lower() in ('true', 't', 'yes', 'y', '1') else 'false' if text.lower() in ('false', 'f', 'no', 'n', '0') %}
        {% set typed = {'sql': truth, 'text': truth, 'order': truth, 'is_day': false} if truth else none %}
        {% set wanted = 'true or false' %}
    {% else %}
        {% do dqrun._require_text_cell(rule, cell) %}
        {{ return({'sql': dqrun.literal(text), 'text': text, 'order': text, 'is_day': false}) }}
    {% endif %}
    {% if not typed %}
        {% set origin = ' (from ' ~ rule.cells[cell] ~ ')' if cell in rule.readings else '' %}
        {% do dqrun._fault(rule, cell, '"' ~ text ~ '"' ~ origin ~ ' is not of the type needed here, ' ~ kind ~ '. Use ' ~ wanted ~ '.') %}
    {% endif %}
    {{ return(typed) }}
{% endmacro %}

{% macro _require_text_cell(rule, cell) %}
    {% if cell in rule.cells.get('_not_text', []) %}
        {% do dqrun._fault(rule, cell, 'dbt did not load this seed column as text, so 007 may have become 7. Give it a text '
            ~ 'type under column_types, spelt as in the header of the seed, and run `dbt seed --full-refresh`.') %}
    {% endif %}
{% endmacro %}

{#- rule.digits, as from _digits_of, is set by a check that compares another decimal than the column itself. -#}
{% macro _typed_number(text, kind, rule) %}
    {% set pattern = '[+]?(-?)(?=[.]?[0-9])([0-9]{0,38})(?![0-9])[.]?([0-9]{0,38})([eE][+-]?[0-9]{1,2})?' %}
    {% set parts = dqrun._fullmatch(pattern, text) %}
    {% if not parts %}{{ return(none) }}{% endif %}
    {% if parts.group(4) and kind != 'double' %}
        {#- The point is moved in the text: going through a float would round. -#}
        {% set digits = '0' * 99 ~ parts.group(2) ~ parts.group(3) ~ '0' * 99 %}
        {% set point = 99 + parts.group(2) | length + parts.group(4)[1:] | int %}
        {{ return(dqrun._typed_number(parts.group(1) ~ (digits[:point].lstrip('0') or '0') ~ ('.' ~ digits[point:].rstrip('0')).rstrip('.'), kind, rule)) }}
    {% endif %}
    {% set fraction = parts.group(3).rstrip('0') %}
    {% if kind == 'integer' and fraction %}{{ return(none) }}{% endif %}
    {% set whole = parts.group(2).lstrip('0') %}
    {% set sql = parts.group(1) ~ (whole or '0') ~ ('.' ~ fraction if fraction else '') ~ (parts.group(4) or '') %}
    {% set column = rule.columns[0] if rule.columns else none %}
    {% set digits = rule.get('digits') or (dqrun._digits_of(column) if column else [0, 0]) %}
    {% if kind == 'double' %}
        {#- As the column's own type: 0.1 in single precision is above 0.1 in double. -#}
        {% set type = column.base if column and column.kind == 'double' else dqrun._types().double %}
        {% set sql = "cast('" ~ sql ~ "' as " ~ type ~ ')' %}
    {% elif kind == 'decimal'
        and not dqrun._compares_digits([digits[0], whole | length] | max, [digits[1], fraction | length] | max) %}
        {#- As a decimal, 1.5 would be rounded to 2 to be compared with a decimal(38, 0). -#}
        {% set sql = dqrun._as_double("'" ~ sql ~ "'") %}
    {% endif %}
    {{ return({'sql': sql, 'text': text, 'order': text | float, 'is_day': false}) }}
{% endmacro %}

{% macro _typed_moment(text, kind) %}
    {% set moment = dqrun._read_moment(text) %}
    {% if not moment or (kind == 'date' and moment.at.time() != modules.datetime.time()) %}{{ return(none) }}{% endif %}
    {% set day = moment.at.date() | string %}
    {{ return({
        'sql': "date '" ~ day ~ "'" if kind == 'date' else dqrun._timestamp(moment.at),
        'text': day if kind == 'date' or moment.is_day else moment.at | string,
        'order': moment.at,
        'is_day': kind == 'timestamp' and moment.is_day,
    }) }}
{% endmacro %}

{#- {at, is_day} for a year-first date or timestamp, in UTC; otherwise none. -#}
{% macro _read_moment(text) %}
    {% set parts = dqrun._fullmatch(
        '([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})'
        ~ '(?:[T ]([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:[.]([0-9]{1,6}))?)? ?(?:Z|([+-])([01][0-9]):?([0-5][0-9])?)?)?', text
    ) %}
    {% if not parts %}{{ return(none) }}{% endif %}
    {% set year, month, day, hour, minute, second = [
        parts.group(1), parts.group(2), parts.group(3), parts.group(4), parts.group(5), parts.group(6)
    ] | map('int') | list %}
    {% if year < 1 or month not in range(1, 13) or day not in range(1, 32) %}{{ return(none) }}{% endif %}
    {% set microsecond = (parts.group(7) or '').ljust(6, '0') | int %}
    {% set local = modules.datetime.datetime(year, month, 1, hour, minute, second, microsecond) + modules.datetime.timedelta(day - 1) %}
    {% if local.month != month %}{{ return(none) }}{% endif %}
    {% set offset = modules.datetime.timedelta(hours=parts.group(9) | int, minutes=parts.group(10) | int) %}
    {{ return({'at': local + offset if parts.group(8) == '-' else local - offset, 'is_day': parts.group(4) is none}) }}
{% endmacro %}
