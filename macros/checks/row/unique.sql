{% macro _about_unique() %}{{ return({'columns': 'several', 'takes': ['check_value', 'group_by']}) }}{% endmacro %}

{% macro dq_check_unique(column, rule) %}
    {% set options = dqrun._split_list(rule.check_value | lower if rule.check_value else none) %}
    {% for option in options if option not in ('ignore_case', 'keep_first') %}
        {% do dqrun._fault(rule, 'check_value', '"' ~ option ~ '" is not known to unique. Use ignore_case, keep_first, or both with | between them.') %}
    {% endfor %}
    {% do rule.update(expected='unique' ~ (' (' ~ options | join(', ') ~ ')' if options else '')) %}
    {% set parts = [dqrun._signature_of(rule.groups)] if rule.groups else [] %}
    {% for each in rule.columns %}
        {% do parts.append('lower(' ~ each.text ~ ')' if 'ignore_case' in options and each.kind in ('text', 'other') else each.comparable) %}
    {% endfor %}
    {% if 'keep_first' in options %}{{ return(dqrun._is_first_copy(rule, parts)) }}{% endif %}

    {% set names, matches = [], [] %}
    {% for part in parts %}
        {% do names.append(part ~ ' as ' ~ rule.flag ~ '_' ~ loop.index) %}
        {% do matches.append(rule.flag ~ '_' ~ loop.index ~ ' = ' ~ part) %}
    {% endfor %}
    {% set is_one_integer = parts | length == 1 and rule.columns[0].kind == 'integer' %}
    {% set suspect = dqrun._may_repeat(parts[0], dqrun._rows_in_scope(rule)) if is_one_integer else none %}
    {% set repeated = '(select ' ~ names | join(', ') ~ ' from ' ~ dqrun._rows_in_scope(rule, suspect)
        ~ ' group by ' ~ range(1, parts | length + 1) | join(', ') ~ ' having count(*) > 1)' %}
    {% do dqrun._join_lookup(rule, repeated, 'repeated', matches | join(' and ')) %}
    {{ return(rule.flag ~ '_1 is null') }}
{% endmacro %}

{#- Rows with the same row key are ordered by all their values, so that every run keeps the same one. -#}
{% macro _row_order(rule) %}
    {% set scope = rule.scope %}
    {{ return([dqrun._order_by(scope.order), none if scope.line else dqrun._by_code_point('(' ~ dqrun._spelling_of(scope.columns or []) ~ ')')] | select | join(', ')) }}
{% endmacro %}

{% macro _is_first_copy(rule, parts) %}
    {% set in_scope = [rule.filter ~ ' is true'] if rule.filter else [] %}
    {{ return('row_number() over (partition by ' ~ (in_scope + parts) | join(', ') ~ ' order by ' ~ dqrun._row_order(rule) ~ ') = 1') }}
{% endmacro %}
