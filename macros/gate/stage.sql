{#- Where a table can be renamed but not moved to another schema, a gate that replaces its table stages the rows beside
    that, as the batch's `stage`. They are then written once. Rows that may not be published leave that schema in the
    transaction that put them there. -#}

{% macro _with_stage_beside_table(batch, gate) %}
    {% set relation = this.incorporate(type='table') %}
    {% set drops_rows = 'DROP' in gate.cells | map(attribute='rule_type_code') | map('upper') %}
    {% if drops_rows or not dqrun._renames_to_model(relation) %}{{ return(batch) }}{% endif %}
    {% set stage = make_intermediate_relation(relation) %}
    {% do drop_relation_if_exists(load_cached_relation(stage)) %}
    {{ return(dict(batch, stage=stage)) }}
{% endmacro %}

{% macro _with_stage_beside_ledger(batch) %}
    {% if not batch.get('stage') %}{{ return(batch) }}{% endif %}
    {% set moved = dict(batch, stage=none) %}
    {% do dqrun._create_table_as(dqrun._work_table(moved, 'stage'), 'select * from ' ~ batch.stage) %}
    {% do dqrun._drop_table(batch.stage) %}
    {{ return(moved) }}
{% endmacro %}
