{% macro is_incremental() %}
    {% if not execute or model.config.get('materialized') != 'dq_gate' %}{{ return(false) }}{% endif %}
    {% set existing = adapter.get_relation(this.database, this.schema, this.identifier) %}
    {{ return(model.config.meta.dqrun.publish != 'replace' and existing is not none and existing.is_table and not should_full_refresh()) }}
{% endmacro %}
