{#- Where a warehouse needs help to run a scan of many rows well. None of this changes a result. -#}

{#- Whether what a rule works out from the whole table, to join back to its rows, is better stored first. -#}
{% macro _stores_lookups(is_large) %}
    {{ return(adapter.dispatch('dq_stores_lookups', 'dqrun')(is_large)) }}
{% endmacro %}
{% macro default__dq_stores_lookups(is_large) %}{{ return(false) }}{% endmacro %}

{#- Whether a large scan is quicker if it first leaves out the rows that pass every rule (evaluate/sift.sql). -#}
{% macro _sifts_rows() %}{{ return(adapter.dispatch('dq_sifts_rows', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_sifts_rows() %}{{ return(false) }}{% endmacro %}

{#- Whether the warehouse charges for each read of the rows, so that the scan had better count them too. -#}
{% macro _is_metered() %}{{ return(adapter.dispatch('dq_is_metered', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_is_metered() %}{{ return(false) }}{% endmacro %}

{#- Drops the lookups that a scan left when it died. A transaction leaves none. -#}
{% macro _drop_lookups(batch) %}{% do adapter.dispatch('dq_drop_lookups', 'dqrun')(batch) %}{% endmacro %}
{% macro default__dq_drop_lookups(batch) %}{% endmacro %}

{#- _create_table_as, for a select that evaluates many rules on each row. -#}
{% macro _create_scan_table(relation, select, durable) %}
    {% do adapter.dispatch('dq_create_scan_table', 'dqrun')(relation, select, durable) %}
{% endmacro %}
{% macro default__dq_create_scan_table(relation, select, durable) %}
    {% do dqrun._create_table_as(relation, select, durable) %}
{% endmacro %}

{#- A list of selects, or of what gives them, in parts that the warehouse can each take as one union. `stages` is the
    most that the plan of one may have. -#}
{% macro _in_unions(selects, stages) %}
    {% set most = adapter.dispatch('dq_most_stages', 'dqrun')() %}
    {{ return(selects | batch(most // stages) | list if most else [selects] if selects else []) }}
{% endmacro %}
{% macro default__dq_most_stages() %}{{ return(none) }}{% endmacro %}

{#- Whether the failures of many rules are better taken from the scan's table in one pass than in a select each. -#}
{% macro _expands_rows() %}{{ return(adapter.dispatch('dq_expands_rows', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_expands_rows() %}{{ return(false) }}{% endmacro %}

{#- Follows a table in a from clause. Repeats its row for each of `cases`, {when, values}, that holds for it,
    with those values in the columns `names`. Needed only where _expands_rows. -#}
{% macro _expand(names, cases) %}{{ return(adapter.dispatch('dq_expand', 'dqrun')(names, cases)) }}{% endmacro %}
{% macro default__dq_expand(names, cases) %}{% do dqrun._fail('This dialect has no dq_expand.') %}{% endmacro %}

{#- The most bytes that a stored row may take, or none. -#}
{% macro _row_bytes_limit() %}{{ return(adapter.dispatch('dq_row_bytes_limit', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_row_bytes_limit() %}{{ return(none) }}{% endmacro %}

{#- A condition that every row with a repeated value of an integer column meets, and few others; or none.

    Grouping by a key takes an entry for each row. Grouping by runs of 64 neighbouring keys, with a bit for each key,
    takes far fewer where keys are serial numbers, and a run has a repeat only if it has more rows than bits.
    Not on Spark, where it would double the time for keys that are hashes. -#}
{% macro _may_repeat(sql, rows) %}{{ return(adapter.dispatch('dq_may_repeat', 'dqrun')(sql, rows)) }}{% endmacro %}
{% macro default__dq_may_repeat(sql, rows) %}{{ return(none) }}{% endmacro %}

{#- A user's relation in a from clause, to read all of it: some tables refuse a query without a filter. -#}
{% macro _all_rows(relation) %}{{ return(adapter.dispatch('dq_all_rows', 'dqrun')(relation)) }}{% endmacro %}
{% macro default__dq_all_rows(relation) %}{{ return(relation | string) }}{% endmacro %}
