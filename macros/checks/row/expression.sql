{% macro _about_expression() %}
    {{ return({
        'columns': 'label', 'needs': ['check_value'], 'sql_cells': ['check_value'], 'nulls': 'FAIL', 'null_is_unknown': true,
        'says': 'each row must meet {expected}',
    }) }}
{% endmacro %}

{% macro dq_check_expression(column, rule) %}
    {% set condition = dqrun._trusted_condition(rule, 'check_value') %}
    {% do dqrun._probe(rule, 'check_value', condition) %}
    {% do rule.update(expected=rule.check_value) %}

    {#- data_name may be a mere label. A failing row then shows the columns that the expression mentions. -#}
    {% set named = [] %}
    {% for name in dqrun._split_list(rule.data_name) %}{% do named.append(dqrun._find_column(rule.scope.columns or [], name)) %}{% endfor %}
    {% if named and none not in named %}
        {% do rule.update(columns=named) %}
    {% else %}
        {% set shown = [] %}
        {% for each in dqrun._columns_named_in(condition, rule.scope.columns or []) %}
            {% do shown.append(dqrun.literal(each.name ~ '=') ~ ' || coalesce(' ~ each.text ~ ", 'NULL')") %}
        {% endfor %}
        {% do rule.update(shown=shown | join(" || ', ' || ")) %}
    {% endif %}
    {{ return(condition) }}
{% endmacro %}
