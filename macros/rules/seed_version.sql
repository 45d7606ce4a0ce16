{#- Which version of a rule seed's file its table holds. Each seed has a note of its own beside the ledger, because
    the two load at the same time, and perhaps before the ledger is built. -#}

{% macro _seed_note(node) %}{{ return(dqrun._ledger('loaded_' ~ node.name | lower)) }}{% endmacro %}

{% macro _loaded_checksum(node) %}
    {% set note = dqrun._seed_note(node) %}
    {% set rows = dqrun._query('select checksum from ' ~ note) if dqrun._describe(note) else [] %}
    {{ return(rows[0].checksum if rows else none) }}
{% endmacro %}

{% macro _note_loaded_seed(node) %}
    {% if dqrun._loaded_checksum(node) == node.checksum.checksum %}{{ return(none) }}{% endif %}
    {% set note, columns = dqrun._seed_note(node), {'checksum': 'text'} %}
    {% do dqrun._ensure_table(note, {'columns': columns}) %}
    {% do dqrun._write_rows(note, ['checksum'], dqrun._select_values(columns, [node.checksum]), 'replace') %}
{% endmacro %}

{% macro _require_current_seed(node) %}
    {#- To defer is to ask for another target's rules. -#}
    {% if node.resource_type != 'seed'
        or dqrun._readable_relation(node) | string != dqrun._own_relation(node) | string %}
        {{ return(none) }}
    {% endif %}
    {% set has_hook = 'require_exact_seed' in (node.config.get('pre-hook') or node.config.get('pre_hook')) | string %}
    {% set loaded = dqrun._loaded_checksum(node) %}
    {% set seed_them = '`dbt seed --select data_quality_rule data_quality_rule_execute`' %}
    {% set doubt = 'it is over 1 MB, so dbt does not hash it' if node.checksum.name == 'path'
        else none if loaded == node.checksum.checksum
        else 'it lacks the pre-hook dqrun.require_exact_seed()' if not has_hook
        else 'it was loaded by an older dqrun. Run ' ~ seed_them ~ ' once' if not loaded
        else none %}
    {% if doubt %}
        {% do log('The rules are used as last seeded. dqrun cannot tell whether ' ~ node.original_file_path
            ~ ' has changed since: ' ~ doubt ~ '.', info=true) %}
    {% elif loaded != node.checksum.checksum %}
        {% do dqrun._stop(node.original_file_path ~ ' is not the version that is loaded into target ' ~ target.name
            ~ ', so its rules would not be the ones that judge. Nothing was checked or published. Run ' ~ seed_them
            ~ ', then this again.') %}
    {% endif %}
{% endmacro %}

{#- `dbt seed` on a new target does not create the ledger's schema, and two threads that create one schema clash.
    So the second seed gives the first some time to do it. -#}
{% macro _await_note_schema(node) %}
    {% set note = dqrun._seed_note(node) %}
    {% for attempt in range(20 if node.name | lower == 'data_quality_rule_execute' else 1) %}
        {% if adapter.check_schema_exists(note.database, note.schema) %}{{ return(none) }}{% endif %}
        {% do dqrun._pause() %}
        {% do dqrun._commit() %}
    {% endfor %}
    {% do dqrun._ensure_schema(note) %}
    {% do dqrun._commit() %}
{% endmacro %}
