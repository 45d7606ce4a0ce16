{#- A rule that fails much of a large table, or stores its passes, would have the scan copy the table only for a capped
    number of records to be taken from the copy. Such a rule is counted, and its records are picked, where the rows stand.

    The first rows say which rules those are. That chooses between two exact ways, so a wrong guess costs only time. -#}
{% macro _mark_read_in_place(rules, scope) %}
    {% if not dqrun._is_large(scope) %}{{ return(none) }}{% endif %}
    {% for rule in dqrun._storing_passes(rules) %}{% do rule.update(is_read_in_place=true) %}{% endfor %}

    {#- A join or a window needs all the rows. -#}
    {% set tried = [] %}
    {% for rule in rules if not rule['joins'] and not modules.re.search('(?i)\\bover\\b', rule['test']) %}{% do tried.append(rule) %}{% endfor %}
    {% if not tried %}{{ return(none) }}{% endif %}
    {% set sample = [dqrun._result_cap(), 2000] | min %}
    {% set sql -%}
select
    {%- for rule in tried %}
    coalesce(sum({{ dqrun._flag(rule) }}), 0) as {{ rule['flag'] }}{{ ',' if not loop.last }}
    {%- endfor %}
from (select * from {{ scope.rows }} as _dq_rows limit {{ sample }}) as _dq_rows
    {%- endset %}
    {% set failures = dqrun._query(sql)[0] %}
    {% for rule in tried if failures[rule['flag']] * 10 > sample %}{% do rule.update(is_read_in_place=true) %}{% endfor %}
{% endmacro %}
