{#- What gate() declared. A config that a gate cannot honour is an error rather than ignored. -#}
{% macro _gate_settings() %}
    {% set settings = (model.config.meta or {}).get('dqrun') %}
    {% if not settings %}{% do dqrun._fail(model.name ~ " is materialized as dq_gate without calling dqrun.gate(). Call that instead.") %}{% endif %}
    {% if 'macro.dbt.is_incremental' in model.depends_on.macros %}{% do dqrun._refuse_dbt_is_incremental() %}{% endif %}
    {% for name in ('unique_key', 'incremental_strategy', 'incremental_predicates', 'predicates', 'merge_update_columns', 'merge_exclude_columns', 'batch_size')
        if model.config.get(name) %}
        {% do dqrun._fail(model.name ~ ' sets ' ~ name ~ ', which a gate cannot honour. Remove it, and use '
            ~ "dqrun.gate(publish='append') or dqrun.gate(publish='merge', key=...).") %}
    {% endfor %}
    {% if model.config.get('on_schema_change') not in (none, 'ignore', 'fail', 'append_new_columns', 'sync_all_columns') %}
        {% do dqrun._fail(model.name ~ ' sets on_schema_change to "' ~ model.config.on_schema_change ~ '". Use ignore, fail, append_new_columns or sync_all_columns.') %}
    {% endif %}
    {% for hook in pre_hooks if modules.re.search('(?i)(delete\\s+from|truncate|update|insert\\s+into|drop)(\\s+table)?(\\s+if\\s+exists)?\\s+[{]{2}\\s*this\\s*[}]{2}', hook.sql) %}
        {% do dqrun._fail(model.name ~ ' has a pre-hook that changes its own rows. Pre-hooks run before the rules, so a closed '
            ~ "gate could not keep the last good table. Use a post-hook, or publish='merge'.") %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}

{% macro _gate_control(settings) %}
    {% if settings.control %}{{ return(dqrun._read_control(dqrun._resolve_relation(settings.control).relation)) }}{% endif %}
    {% set marker = modules.re.search('-- dqrun control: (.+)', sql) %}
    {% if not marker %}{{ return({}) }}{% endif %}
    {% set parts = modules.re.findall('["`]([^"`]+)["`]', marker.group(1)) or marker.group(1).strip().split('.') %}
    {% if parts | length < 2 %}{% do dqrun._fail('The control model of ' ~ model.name ~ ' is ephemeral. Make it a view or a table.') %}{% endif %}
    {{ return(dqrun._read_control(api.Relation.create(parts[-3] if parts | length > 2 else none, parts[-2], parts[-1]))) }}
{% endmacro %}

{#- The unique ids of this model and of all that dbt builds before it. -#}
{% macro _ancestors() %}
    {% set found = [model.unique_id] %}
    {#- The loop goes on over what it appends. -#}
    {% for unique_id in found %}
        {% do found.extend(graph.nodes.get(unique_id, {}).get('depends_on', {}).get('nodes', []) | reject('in', found) | list) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
