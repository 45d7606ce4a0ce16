{#- Asking whether a row meets every condition is quicker than flagging it for each, and most rows do. So a large scan
    flags only the rows that are left. The sift ignores filters, and so keeps all that fail and perhaps more.

    Users' own SQL is flagged first, for every row: it needs its filter to guard it, and may give another answer if it
    is asked twice. So is a rule with a join or a window.

    The filter is a `case`, because PostgreSQL is slower with `is not true`. -#}
{% macro _sifted_rows(rules, scope) %}
    {% set early, late, passes = [], [], [] %}
    {% for rule in rules %}
        {% set is_late = rule.about.package == 'dqrun' and not rule.about.is_sql and dqrun._is_of_one_row(rule)
            and not modules.re.search('(?i)\\bcolumns\\b|_dq_', rule.filter or '') %}
        {% do late.append(rule) if is_late else early.append(rule) %}
        {% do passes.append(dqrun._surely_passes(rule) if is_late else 'coalesce(' ~ rule.flag ~ ', 0) = 0') %}
    {% endfor %}
    {% if not late %}{{ return(dqrun._flagged_rows(rules, scope)) }}{% endif %}
    {% set sql -%}
select
    _dq_rows.*
    {%- for rule in late %},
    {{ rule.comment }} {{ dqrun._flag(rule) }} as {{ rule.flag }}
    {%- endfor %}
from {{ '(\n' ~ dqrun._flagged_rows(early, scope) ~ '\n)' if early else scope.rows }} as _dq_rows
where case when
    {#- A chain is as deep as it is long, and overflows a planner at hundreds of rules. #}
    {%- for some in passes | unique(case_sensitive=true) | batch(50) %}
    {{ 'and ' if not loop.first }}({{ some | join('\n    and ') }})
    {%- endfor %}
then false else true end
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}

{% macro _surely_passes(rule) %}
    {% set passes, has_null = '(' ~ rule.test.condition ~ ')', '(' ~ dqrun._has_null(rule) ~ ')' %}
    {{ return('not ' ~ has_null ~ ' and ' ~ passes if rule.null_policy == 'FAIL'
        else '(' ~ passes ~ ' or ' ~ has_null ~ ')') }}
{% endmacro %}
