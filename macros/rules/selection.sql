{#- {cells, batch}: the rules that judge a batch, and the batch with how many were left out, and why. -#}
{% macro _rules_for(batch, tables, feeds={}) %}
    {% set assigned = dqrun._assignments(tables, [batch.data_source | lower]) %}
    {% set selected = dqrun._select_rules(batch, assigned.cells, feeds) %}
    {% do dqrun._raise_faults(assigned.faults + selected.faults) %}
    {% if not selected.cells %}{% do dqrun._fail(dqrun._no_active_rule(selected.batch)) %}{% endif %}
    {% do dqrun._require_proof(selected.cells, {}) %}
    {#- One spelling in the ledger, whichever letter case the caller used. -#}
    {% set data_source = selected.cells[0].data_quality_data_source_code %}
    {{ return({'cells': selected.cells, 'batch': dict(selected.batch, data_source=data_source)}) }}
{% endmacro %}

{#- Lint and a run both choose here, from what is declared alone. Returns {cells, batch, faults}. -#}
{% macro _select_rules(batch, cells, feeds) %}
    {% set at_pre_stage = dqrun._at_step(cells, 'PRE_STAGE') %}
    {% set at_post_stage = dqrun._at_step(cells, 'POST_STAGE') %}
    {% set picked = dqrun._pick_by_table(batch, at_post_stage, feeds) %}
    {% set of_file = dqrun._pick_file_rules(batch, at_pre_stage, feeds) %}
    {#- The other tables of a set are checked with this one, so their rules are not left out. -#}
    {% set left_out = {
        'for another table': 0 if dqrun._set_entry(batch, feeds) else at_post_stage | length - picked.cells | length,
        'at PRE_STAGE, which only a feed has': 0 if batch.kind == 'FEED' else at_pre_stage | length,
    } %}
    {% set reasons = [] %}
    {% for reason, count in left_out.items() if count %}{% do reasons.append(count ~ ' ' ~ reason) %}{% endfor %}
    {{ return({
        'cells': of_file.cells + picked.cells,
        'batch': dict(batch, rules_left_out=left_out.values() | sum, left_out_reason=reasons | join('; ') or none),
        'faults': of_file.faults + picked.faults,
    }) }}
{% endmacro %}

{#- In a set, a rule about the delivery's name or novelty is judged once, with the first table, unless it names one. -#}
{% macro _pick_file_rules(batch, cells, feeds) %}
    {% set entry, kept = dqrun._set_entry(batch, feeds), [] %}
    {% if not entry %}{{ return({'cells': cells if batch.kind == 'FEED' else [], 'faults': []}) }}{% endif %}
    {% for each in cells
        if entry.is_first or each.table_name or dqrun._check_name(each) not in ('new_file', 'file_name') %}
        {% do kept.append(each) %}
    {% endfor %}
    {{ return(dqrun._pick_by_table(batch, kept, feeds)) }}
{% endmacro %}

{#- `feeds` has each table of a set as feed.table. -#}
{% macro _set_entry(batch, feeds) %}
    {{ return(feeds.get((batch.feed_name ~ '.' ~ batch.table_name) | lower) if batch.feed_name else none) }}
{% endmacro %}

{% macro _no_active_rule(batch) %}
    {{ return('Data source "' ~ batch.data_source ~ '" has no active rule for ' ~ batch.table_name
        ~ (' (left out: ' ~ batch.left_out_reason ~ ')' if batch.left_out_reason else '')
        ~ ', so nothing would be checked. '
        ~ 'Add a row to data_quality_rule_execute with this data_quality_data_source_code and status A.') }}
{% endmacro %}

{#- table_name picks among the tables of a data source that has several, and is otherwise only a label. -#}
{% macro _pick_by_table(batch, cells, feeds) %}
    {% set own = [batch.table_name] if dqrun._set_entry(batch, feeds) else dqrun._table_names_of(batch) %}
    {% set named = cells | map(attribute='table_name') | select | map('lower') | unique | list %}
    {% if not named | reject('in', own) | list %}{{ return({'cells': cells, 'faults': []}) }}{% endif %}

    {#- dbt does not read dqrun.yml, so a gate knows of no feed, even when the runner is the one that asks. -#}
    {% set declared = dqrun._declared_tables(batch.data_source, {} if batch.kind == 'GATE' else feeds) %}
    {% set declared_names = declared | sum(start=[]) %}
    {% set is_named = named | select('in', own) | list | length > 0 %}
    {% set is_a_copy = batch.kind == 'CHECK' and not is_named and declared | length == 1 %}
    {% set picked, faults = [], [] %}
    {% for rule in cells %}
        {% set name = (rule.table_name or own[0]).lower() %}
        {% if name in own or is_a_copy %}
            {% do picked.append(rule) %}
        {% elif name in declared_names or (batch.kind == 'CHECK' and is_named) %}
            {#- For another table. -#}
        {% elif declared | length > 1 %}
            {% do faults.append(dqrun._unknown_table_fault(rule, declared)) %}
        {% else %}
            {% do picked.append(rule) %}
        {% endif %}
    {% endfor %}
    {{ return({'cells': picked, 'faults': faults}) }}
{% endmacro %}

{#- What a rule's table_name may call a batch's table, in lower case. -#}
{% macro _table_names_of(batch) %}
    {{ return([batch.table_name, batch.model_name, batch.feed_name] | select | map('lower') | list) }}
{% endmacro %}

{% macro _unknown_table_fault(cells, declared) %}
    {{ return({'rule_id': cells.data_quality_rule_id, 'at': cells.get('_at'),
        'message': 'Rule ' ~ cells.data_quality_rule_id ~ ' (' ~ cells.rule_name ~ '), table_name: data source '
            ~ cells.data_quality_data_source_code ~ ' has no table "' ~ cells.table_name ~ '". Use one of '
            ~ declared | map('first') | join(', ') ~ ', or leave it blank for each of them. '
            ~ dqrun._how_to_declare(cells)}) }}
{% endmacro %}

{% macro _how_to_declare(cells) %}
    {{ return('If it is a feed or a checked table, say so under vars in dbt_project.yml: dq_tables: '
        ~ tojson({cells.data_quality_data_source_code: [cells.table_name]})) }}
{% endmacro %}

{#- The lower-case names by which each table of a data source is known. -#}
{% macro _declared_tables(data_source, feeds) %}
    {% set tables = {} %}
    {% for node in graph.nodes.values() if node['config'].get('materialized') == 'dq_gate'
        and data_source | lower in dqrun._settings_of(node).sources %}
        {% do tables.setdefault(node.alias | lower, [node.alias | lower]).append(node.name | lower) %}
    {% endfor %}
    {% for name, feed in feeds.items() if feed.data_source | lower == data_source | lower %}
        {% do tables.setdefault(feed.table | lower, [feed.table | lower]).append(name) %}
    {% endfor %}
    {% for name in dqrun._listed_tables(data_source) if name not in tables.values() | sum(start=[]) %}
        {% do tables.update({name: [name]}) %}
    {% endfor %}
    {{ return(tables.values() | list) }}
{% endmacro %}

{% macro _listed_tables(data_source) %}
    {% set listed = var('dq_tables', {}) or {} %}
    {% if listed is not mapping %}
        {% do dqrun._fail('The var dq_tables must list tables by data source, as in {Invoice: [raw_invoice]}.') %}
    {% endif %}
    {% for source, names in listed.items() if source | lower == data_source | lower %}
        {{ return(([names] if names is string else names or []) | map('lower') | list) }}
    {% endfor %}
    {{ return([]) }}
{% endmacro %}
