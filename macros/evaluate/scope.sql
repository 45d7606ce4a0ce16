{#- What rules are judged on.

    rows       a relation, or a select in parentheses
    columns    its columns, or none where they are not known (lint)
    key        the names of the columns that identify a row
    control    the control record; {} when there is none, and none while it is not known
    feeds      the runner's feeds, for rules that name one
    scripts    the names of the runner's scripts; none in plain dbt
    ancestors  in a gate or dqrun.flags, the models that are built before it
    offline    true when the warehouse must not be asked anything -#}
{% macro _scope(batch, rows, columns, options={}) %}
    {% set scope = {
        'batch': batch, 'processing_date': batch.processing_date, 'rows': rows, 'key': none, 'control': {}, 'feeds': {},
        'scripts': none, 'ancestors': none, 'statistics': false, 'offline': false,
    } %}
    {% do scope.update(options) %}
    {% set line = dqrun._find_column(columns or [], '_dq_line') %}
    {% set own_columns = none if columns is none else columns | reject('sameas', line) | rejectattr('name', 'eq', '_dq_batch_id') | list %}
    {% set key = [] if columns is none else dqrun._named_columns(columns, scope.key, 'key') %}
    {% do scope.update(stored_columns=columns, columns=own_columns, line=line, key=key or ([line] if line else [])) %}
    {#- What "earlier" means between rows. -#}
    {% do scope.update(order=key + ([line] if line else [])) %}
    {{ return(scope) }}
{% endmacro %}

{% macro _order_by(columns) %}
    {% set terms = [] %}
    {% for column in columns %}
        {% set term = dqrun._by_code_point(column.value) if column.kind == 'text'
            else column.sql if column.comparable == column.value else dqrun._by_code_point(column.comparable) %}
        {% do terms.append(term ~ ' nulls last') %}
    {% endfor %}
    {{ return(terms | join(', ')) }}
{% endmacro %}

{#- The from clause of the rows that a rule is about. -#}
{% macro _rows_in_scope(rule, condition=none) %}
    {% set conditions = [rule.filter, condition] | select | list %}
    {{ return(rule.scope.rows ~ ' as _dq_rows' ~ (' where ' ~ conditions | join(' and ') if conditions else '')) }}
{% endmacro %}
