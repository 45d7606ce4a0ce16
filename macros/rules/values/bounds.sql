{#- The condition that `sql`, of the given kind, lies within a rule's bounds. It sets rule.expected. -#}
{% macro _within_bounds(rule, sql, kind, strict=false) %}
    {% if not rule.min_value and not rule.max_value %}
        {% do dqrun._fault(rule, 'min_value', rule.check_name ~ ' has no bound. Fill in min_value, max_value or both.') %}
    {% endif %}
    {% set low, high = dqrun._typed(rule, 'min_value', kind), dqrun._typed(rule, 'max_value', kind) %}
    {% do dqrun._require_ordered(rule, low, high) %}
    {% set compared = dqrun._by_code_point(sql) if kind == 'text' else sql %}
    {% set conditions = [] %}
    {% if low %}
        {% do conditions.append(compared ~ (' > ' ~ low.sql if strict and not low.is_day else ' >= ' ~ (dqrun._day_after(low) if strict else low.sql))) %}
    {% endif %}
    {% if high %}
        {% do conditions.append(compared ~ (' < ' ~ high.sql if strict else ' < ' ~ dqrun._day_after(high) if high.is_day else ' <= ' ~ high.sql)) %}
    {% elif kind in ('decimal', 'double') and dqrun._nan(kind) %}
        {#- Warehouses sort NaN above every number. -#}
        {% do conditions.append(sql ~ ' <> ' ~ dqrun._nan(kind)) %}
    {% endif %}
    {% do rule.update(expected=
        ('strictly between ' if strict else 'between ') ~ low.text ~ ' and ' ~ high.text if low and high
        else ('above ' if strict else 'at least ') ~ low.text if low
        else ('below ' if strict else 'at most ') ~ high.text if high
        else none
    ) %}
    {{ return(conditions | join(' and ')) }}
{% endmacro %}

{% macro _day_after(day) %}{{ return(day.sql ~ " + interval '1' day") }}{% endmacro %}

{% macro _require_ordered(rule, low, high) %}
    {% if low and high and low.order is not none and high.order is not none
        and (low.order.date() > high.order.date() if high.is_day else low.order > high.order) %}
        {% do dqrun._fault(rule, 'min_value', low.text ~ ' is above max_value, ' ~ high.text ~ ', so nothing could pass. Swap or correct them.') %}
    {% endif %}
{% endmacro %}

{#- For checks that take either check_value, as the exact value, or bounds. -#}
{% macro _exactly_or_within(rule, sql, kind) %}
    {% if not rule.check_value and not rule.min_value and not rule.max_value %}
        {% do dqrun._fault(rule, 'check_value', rule.check_name ~ ' has nothing to compare with. Fill in check_value, or min_value or max_value.') %}
        {{ return('') }}
    {% elif not rule.check_value %}
        {{ return(dqrun._within_bounds(rule, sql, kind)) }}
    {% elif rule.min_value or rule.max_value %}
        {% do dqrun._fault(rule, 'check_value', rule.check_name ~ ' takes an exact value or bounds, not both. Clear one of them.') %}
    {% endif %}
    {% set exact = dqrun._typed(rule, 'check_value', kind) %}
    {% if not exact %}{{ return('') }}{% endif %}
    {% do rule.update(expected=exact.text) %}
    {{ return(sql ~ (' >= ' ~ exact.sql ~ ' and ' ~ sql ~ ' < ' ~ dqrun._day_after(exact) if exact.is_day else ' = ' ~ exact.sql)) }}
{% endmacro %}

{#- The items of check_value, each as the type of the rule's column. -#}
{% macro _typed_list(rule) %}
    {% set items = [] %}
    {% for item in dqrun._split_list(rule.check_value) | unique(case_sensitive=true) %}
        {% do items.append(dqrun._typed(rule, 'check_value', rule.columns[0].kind, item)) %}
    {% else %}
        {% do dqrun._fault(rule, 'check_value', 'the list is empty. Write its values with | between them.') %}
    {% endfor %}
    {{ return(items | select | list) }}
{% endmacro %}

{#- A number that is a setting of the check, such as a percentage or a distance. None when it is blank or wrong. -#}
{% macro _amount(rule, cell, kind='decimal') %}
    {% set amount = dqrun._typed(rule, cell, kind) %}
    {% if amount and amount.order is not none and amount.order < 0 %}
        {% do dqrun._fault(rule, cell, amount.text ~ ' is negative. Use 0 or more.') %}
    {% endif %}
    {{ return(amount) }}
{% endmacro %}

{#- check_value as one of some words, in any letter case. -#}
{% macro _choice(rule, choices, default=none) %}
    {% set choice = (rule.check_value or '').lower() %}
    {% if choice and choice not in choices %}
        {% do dqrun._fault(rule, 'check_value', '"' ~ rule.check_value ~ '" is not known to ' ~ rule.check_name ~ '. Use one of ' ~ choices | join(', ') ~ '.') %}
    {% endif %}
    {{ return(choice if choice in choices else default) }}
{% endmacro %}

{% macro _require_kind(rule, kinds, words) %}
    {% for column in rule.columns if column.kind not in kinds and column.type != 'unknown' %}
        {% do dqrun._fault(rule, 'data_name', rule.check_name ~ ' needs ' ~ words ~ ', but ' ~ column.name ~ ' is ' ~ column.type ~ '. Name another column, or change its type.') %}
    {% endfor %}
{% endmacro %}

{% macro _require_number(rule) %}{% do dqrun._require_kind(rule, ['integer', 'decimal', 'double'], 'a number') %}{% endmacro %}
