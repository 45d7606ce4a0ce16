{#- Some rules judge a row by the others, as `unique` does. A row's peers are published rows that count among those
    others, and are not judged themselves. Of the rows that a rule then reads, `_dq_peer` is 0 for the batch's own,
    1 for peers under every rule, and 2 for peers under the rules that are about the whole table. -#}

{#- The scope with peers from `relation`. Both conditions are on its rows, `_dq_old`. -#}
{% macro _with_peers(scope, relation, for_every_rule, for_whole_table) %}
    {% set stored = dqrun._columns_of(relation) %}
    {% if not stored %}{{ return(scope) }}{% endif %}
    {% set names = scope.stored_columns | map(attribute='sql') | list %}
    {% set sql -%}
(
    select {{ names | join(', ') }}, 0 as _dq_peer from {{ scope.rows }} as _dq_own
    union all
    select {{ dqrun._stored_or_null(scope.stored_columns, stored) }}, case when {{ for_every_rule }} then 1 else 2 end
    from {{ dqrun._all_rows(relation) }} as _dq_old
    where {{ for_every_rule }} or {{ for_whole_table }}
)
    {%- endset %}
    {{ return(dict(scope, with_peers=sql)) }}
{% endmacro %}

{#- What a rule's SQL reads. -#}
{% macro _rows_to_compare(scope) %}{{ return(scope.get('with_peers') or scope.rows) }}{% endmacro %}

{#- A rule's filter, which keeps from it the peers that are not its own. -#}
{% macro _filter_of_peers(filter, rule, scope) %}
    {% if not scope.get('with_peers') or rule.cells.get('_sees_table') %}{{ return(filter) }}{% endif %}
    {{ return('(_dq_peer < 2' ~ (' and (' ~ filter ~ ')' if filter else '') ~ ')') }}
{% endmacro %}
