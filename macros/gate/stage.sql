{#- Where a table can be renamed but not moved to another schema, a gate that replaces its table stages the rows beside
    that, as the batch's `stage`. They are then written once. Rows that may not be published leave that schema in the
    transaction that put them there. -#}

{% macro _with_stage_beside_table(batch, gate) %}
    {% set relation = this.incorporate(type='table') %}
    {#- DuckDB refuses to update a committed table and then add a constraint to it, as hooks may do with a new one. -#}
    {% set has_hooks = post_hooks | selectattr('transaction') | list %}
    {% if has_hooks or dqrun._has_drop_rules(gate.cells) or not dqrun._renames_to_model(relation) %}
        {{ return(batch) }}
    {% endif %}
    {% set stage = make_intermediate_relation(relation) %}
    {% do drop_relation_if_exists(load_cached_relation(stage)) %}
    {{ return(dict(batch, stage=stage)) }}
{% endmacro %}

{#- Moves the stage beside the ledger, unless all its rows are about to be published. -#}
{% macro _with_stage_settled(batch, judged, hold) %}
    {% if not batch.get('stage') %}{{ return(batch) }}{% endif %}
    {% set warns = judged.summaries | selectattr('verdict', 'eq', 'F') | list %}
    {% if not (hold or judged.has_drop_rules or warns and dqrun._may_stop_at_warning()) %}
        {{ return(batch) }}
    {% endif %}
    {% set moved = dict(batch, stage=none) %}
    {% do dqrun._create_table_as(dqrun._work_table(moved, 'stage'), 'select * from ' ~ batch.stage) %}
    {% do dqrun._drop_table(batch.stage) %}
    {{ return(moved) }}
{% endmacro %}
