{#- Fails where the adapter's `dbt seed` would not store a rule seed's cells as they are written. -#}
{% macro _require_exact_loader() %}{% do adapter.dispatch('dq_require_exact_seed', 'dqrun')() %}{% endmacro %}
{% macro default__dq_require_exact_seed() %}{% endmacro %}

{#- Gives a seed's table the `columns`, {name: type}. Its rows may be lost; the views that read it stay. -#}
{% macro _reshape_seed(relation, columns) %}
    {% do adapter.dispatch('dq_reshape_seed', 'dqrun')(relation, columns) %}
{% endmacro %}

{% macro default__dq_reshape_seed(relation, columns) %}
    {% do dqrun._drop_table(relation) %}
    {% do dqrun._create_table(relation, {'columns': columns}) %}
{% endmacro %}
