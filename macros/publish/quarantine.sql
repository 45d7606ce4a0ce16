{% macro _quarantine_table(batch) %}{{ return(dqrun._beside_ledger(batch.table_name[:52] ~ '_quarantine')) }}{% endmacro %}

{#- The quarantine outlives changes to its table: it gains new columns, and one whose type has changed becomes text,
    which holds the old values and the new. So does one whose type it cannot be given. -#}
{% macro _quarantine(batch, columns) %}
    {% set relation = dqrun._quarantine_table(batch) %}
    {% set existing = dqrun._columns_of(relation) %}
    {% set definitions, values = {}, {} %}
    {% for column in columns %}
        {#- A gate may select a feed's table, whose rows have a batch already. -#}
        {% set name = '_dq_source_batch_id' if column.name | lower == '_dq_batch_id' else column.name %}
        {% set stored = dqrun._find_column(existing, name) %}
        {% set is_retyped = stored.type != column.type if stored else dqrun._why_not_added(column.type, relation, existing) is not none %}
        {% if stored and is_retyped and stored.type not in ('text', 'varchar', 'string') %}{% do dqrun._widen_to_text(relation, stored) %}{% endif %}
        {#- In a definition, integer is dqrun's own type of that name, which is wider. -#}
        {% do definitions.update({stored.name if stored else name: 'text' if is_retyped else 'int' if column.type == 'integer' else column.type}) %}
        {% do values.update({stored.sql if stored else dqrun._identifier(name): column.text if is_retyped else column.sql}) %}
    {% endfor %}
    {% do dqrun._ensure_table(relation, {'columns': dict(definitions, _dq_batch_id='text', _dq_failed_rules='text')}) %}
    {% do values.update({dqrun._identifier('_dq_failed_rules'): '_dq_failed_rules'}) %}
    {% do dqrun._write_batch_rows(relation, batch, values, dqrun._dropped_rows(batch)) %}
{% endmacro %}
