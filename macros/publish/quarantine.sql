{% macro _quarantine_table(batch) %}{{ return(dqrun._beside_ledger(batch.table_name[:52] ~ '_quarantine')) }}{% endmacro %}

{#- The quarantine outlives changes to its table: it gains new columns, and one whose type has changed becomes text,
    which holds the old values and the new. -#}
{% macro _quarantine(batch, columns) %}
    {% set relation = dqrun._quarantine_table(batch) %}
    {% set existing = dqrun._columns_of(relation) %}
    {% set definitions, values = {}, {} %}
    {% for column in columns %}
        {% set stored = dqrun._find_column(existing, column.name) %}
        {% set is_retyped = stored and stored.type != column.type %}
        {% if is_retyped and stored.type not in ('text', 'varchar', 'string') %}{% do dqrun._widen_to_text(relation, stored) %}{% endif %}
        {% do definitions.update({(stored or column).name: column.type}) %}
        {% do values.update({(stored or column).sql: column.text if is_retyped else column.sql}) %}
    {% endfor %}
    {% do dqrun._ensure_table(relation, {'columns': dict(definitions, _dq_batch_id='text', _dq_failed_rules='text')}) %}
    {% do values.update({dqrun._identifier('_dq_failed_rules'): '_dq_failed_rules'}) %}
    {% do dqrun._write_batch_rows(relation, batch, values, dqrun._dropped_rows(batch)) %}
{% endmacro %}
