{% macro dq_check_expression(column, rule) %}
    {% set condition = dqrun._trusted_condition(rule.check_value, 'check_value', rule.scope) %}
    {#- data_name may be a mere label. A failing row then shows the columns that the expression mentions. -#}
    {% set columns, named = rule.scope.columns or [], [] %}
    {% for name in dqrun._split_list(rule.data_name) %}
        {% do named.append(dqrun._find_column(columns, name)) %}
    {% endfor %}
    {% set is_label = not named or none in named %}
    {% set shown = dqrun._named_values(dqrun._columns_named_in(condition.sql, columns)) if is_label else none %}
    {{ return(dqrun._test(
        rule, rule.check_value, condition.sql, errors=condition.errors, columns=[] if is_label else named,
        probes=[dqrun._probe(rule, 'check_value', condition.sql)], shown=shown
    )) }}
{% endmacro %}
