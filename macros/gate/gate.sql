{% macro gate(data_source=none, key=none, publish='replace', control=none, depends_on=[], statistics=false) %}
    {% if not execute %}
        {% do dqrun._declare_gate(data_source, key, publish, control, depends_on, statistics) %}
    {% elif model.resource_type == 'model' %}
        {% if model.config.materialized != 'dq_gate' %}
            {% do dqrun._fail(model.name ~ " calls dqrun.gate() and then sets materialized='" ~ model.config.materialized
                ~ "', which would switch the gate off. Remove that, and choose with gate(publish=...).") %}
        {% endif %}
        {% do context.update(is_incremental=dqrun._refuse_dbt_is_incremental) %}
    {% endif %}
    {#- A ref() is only resolved now, after the config was saved, so the materialization reads it from the SQL. -#}
    {{ return('-- dqrun control: ' ~ control ~ '\n' if execute and control and control is not string else '') }}
{% endmacro %}

{% macro _declare_gate(data_source, key, publish, control, depends_on, statistics) %}
    {% set mode = publish | string | lower %}
    {% if mode not in ('replace', 'append', 'merge') %}
        {% do dqrun._fail("dqrun.gate: publish is '" ~ publish ~ "'. Use 'replace', 'append' or 'merge'.") %}
    {% elif mode == 'merge' and not key %}
        {% do dqrun._fail("dqrun.gate: publish='merge' needs a key. Add key='<column>'.") %}
    {% endif %}
    {% do config(materialized='dq_gate', meta={'dqrun': {
        'data_source': (data_source or model.name) | string, 'key': key, 'publish': mode, 'statistics': statistics,
        'control': control if control is string else none,
    }}) %}
    {#- These refs only order the build. They are left out at run time, where a unit test would have to mock them. -#}
    {% do ref('dqrun', 'dqrun_ledger') %}
    {% set parents = [depends_on] if depends_on is string else depends_on if depends_on | is_list else [] %}
    {% for name in dqrun._rule_table_columns() | list + parents + [control] if name is string %}{% do ref(name) %}{% endfor %}
{% endmacro %}

{% macro _refuse_dbt_is_incremental() %}
    {% do dqrun._fail(model.name ~ " calls dbt's is_incremental(), which is always false in a gate, so every build "
        ~ 'would publish all rows again. Call dqrun.is_incremental() instead.') %}
{% endmacro %}
