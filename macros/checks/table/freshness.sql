{% macro _about_freshness() %}
    {{ return({'kind': 'table', 'needs': ['max_value'], 'takes': ['group_by', 'row_filter', 'null_policy'], 'says': 'the newest {columns} must be {expected}'}) }}
{% endmacro %}

{% macro dq_check_freshness(column, rule) %}
    {% do dqrun._require_kind(rule, ['date', 'timestamp'], 'a date or timestamp') %}
    {% set age = dqrun._fullmatch('([0-9]{1,9}(?:[.][0-9]+)?) *(s|m|h|d|w)(?:ec|econd|in|inute|r|our|ay|eek)?s?', rule.max_value.lower()) %}
    {% set seconds = age.group(1) | float * {'s': 1, 'm': 60, 'h': 3600, 'd': 86400, 'w': 604800}[age.group(2)] if age else none %}
    {% if (seconds is none or seconds > 1000 * 365 * 86400 or rule.max_value.lower().endswith('ms')) and rule.readings.get('max_value', {}) is not none %}
        {% do dqrun._fault(rule, 'max_value', '"' ~ rule.max_value ~ '" is not an age. Write a number and s, m, h, d or w, such as 36h.') %}
        {{ return({}) }}
    {% endif %}
    {% do rule.update(expected='at most ' ~ rule.max_value ~ ' old') %}
    {% set test = {
        'actual': 'max(' ~ dqrun._if_in_scope(rule, column) ~ ')',
        'kind': rule.columns[0].kind,
        'passes': '_dq_actual >= ' ~ dqrun._timestamp(dqrun._now() - modules.datetime.timedelta(seconds=seconds | int)),
    } %}
    {#- With no rows there is no group to fail, and yet nothing is fresh. -#}
    {{ return(dict(dqrun._per_group(rule, test), fails_when_empty=true) if rule.groups else test) }}
{% endmacro %}
