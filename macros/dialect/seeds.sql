{#- A pre-hook for the rule seeds: fails where `dbt seed` would not store their cells as they are written. -#}
{% macro require_exact_seed() %}{% do adapter.dispatch('dq_require_exact_seed', 'dqrun')() %}{{ return('') }}{% endmacro %}
{% macro default__dq_require_exact_seed() %}{% endmacro %}
