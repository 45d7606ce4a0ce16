{#- A rule that fails much of a large table, or stores its passes, would have the scan copy the table only for a capped
    number of records to be taken from the copy. Such a rule is counted, and its records picked, where the rows stand.

    Returns the ids of those rules. The first rows say which they are. That chooses between two exact ways, so a wrong
    guess costs only time. -#}
{% macro _read_in_place(rules, scope) %}
    {% set ids, tried = dqrun._storing_passes(rules) | map(attribute='id') | list, [] %}
    {% for rule in rules if dqrun._is_of_one_row(rule) %}{% do tried.append(rule) %}{% endfor %}
    {% set size = [dqrun._result_cap(), 2000] | min %}
    {% set sample = '(select * from ' ~ scope.rows ~ ' as _dq_rows limit ' ~ size ~ ')' %}
    {% set failures = dqrun._count_failures(tried, dict(scope, rows=sample), in_place=true) %}
    {% set often = [] %}
    {% for rule in tried if failures[rule.flag] | int * 10 > size %}{% do often.append(rule.id) %}{% endfor %}
    {{ return(ids + often) }}
{% endmacro %}
