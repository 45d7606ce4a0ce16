{#- Which version of a rule seed's file its table holds. Each seed has a note of its own beside the ledger, because
    the two load at the same time. -#}

{% macro _seed_note(node) %}{{ return(dqrun._ledger('loaded_' ~ node.name | lower)) }}{% endmacro %}

{#- Several files may have the same rows, and dbt 1 and 2 hash one with CRLF differently. -#}
{% macro _loaded_checksums(node, read={}) %}
    {% set note = dqrun._small_table(dqrun._seed_note(node), read) %}
    {{ return(note.rows | map('first') | list if note else []) }}
{% endmacro %}

{#- `mode` is append where the table's rows are as they were. A table that --empty has emptied is no file's. -#}
{% macro _note_loaded_seed(node, mode='replace', is_emptied=false, read={}) %}
    {% set checksum = 'emptied' if is_emptied else node.checksum.checksum %}
    {% set loaded = dqrun._loaded_checksums(node, read) %}
    {% if checksum in loaded and (mode == 'append' or not loaded[1:]) %}{{ return(none) }}{% endif %}
    {% set note, columns = dqrun._seed_note(node), {'checksum': 'text'} %}
    {% do dqrun._ensure_table(note, {'columns': columns}) %}
    {% do dqrun._write_rows(note, ['checksum'], dqrun._select_values(columns, [{'checksum': checksum}]), mode) %}
{% endmacro %}

{% macro _require_current_seed(node, read) %}
    {#- To defer is to ask for another target's rules. -#}
    {% if node.resource_type != 'seed'
        or dqrun._readable_relation(node) | string != dqrun._writable_relation(node, node.alias) | string %}
        {{ return(none) }}
    {% endif %}
    {% set has_hook = 'require_exact_seed' in (node.config.get('pre-hook') or node.config.get('pre_hook')) | string %}
    {% set loaded = dqrun._loaded_checksums(node, read) %}
    {% set seed_them = '`dbt seed --select data_quality_rule data_quality_rule_execute`' %}
    {% set doubt = 'it is over 1 MB, so dbt does not hash it' if node.checksum.name == 'path'
        else none if node.checksum.checksum in loaded
        else 'it lacks the pre-hook dqrun.require_exact_seed()' if not has_hook
        else 'it was loaded by an older dqrun. Run ' ~ seed_them ~ ' once' if not loaded
        else none %}
    {% if doubt %}
        {% do log('The rules are used as last seeded. dqrun cannot tell whether ' ~ node.original_file_path
            ~ ' has changed since: ' ~ doubt ~ '.', info=true) %}
    {% elif node.checksum.checksum not in loaded %}
        {% do dqrun._stop(node.original_file_path ~ ' is not the version that is loaded into target ' ~ target.name
            ~ ', so its rules would not be the ones that judge. Nothing was checked or published. Run ' ~ seed_them
            ~ ', then this again.') %}
    {% endif %}
{% endmacro %}
