{#- Joins the two rule tables. Returns {cells, faults}: a dict of cells for each active row of
    data_quality_rule_execute, with its rule's cells, for one data source or (with none) for all. -#}
{% macro _assignments(tables, data_source=none) %}
    {% set faults = [] %}
    {% for name, table in tables.items() %}
        {% for message in dqrun._header_faults(name, table.columns) %}
            {% do faults.append({'rule_id': none, 'at': table.get('_at'), 'message': message}) %}
        {% endfor %}
    {% endfor %}
    {% if faults %}{{ return({'cells': [], 'faults': faults}) }}{% endif %}

    {% set id_pattern = modules.re.compile('0*([1-9][0-9]{0,17})(?:[.,]0+)?') %}
    {% set rules = {} %}
    {% for row in tables.data_quality_rule.rows %}
        {% set id = id_pattern.fullmatch(row['data_quality_rule_id'] or '') %}
        {% if id %}
            {% do rules.setdefault(id.group(1) | int, []).append(row) %}
        {% else %}
            {% do faults.append({'rule_id': none, 'at': row.get('_at'), 'message': 'The rule "' ~ (row.rule_name or '')
                ~ '" has the data_quality_rule_id "' ~ (row.data_quality_rule_id or '') ~ '". Give it a whole number from 1.'}) %}
        {% endif %}
    {% endfor %}
    {% for id, rows in rules.items() if rows | length > 1 %}
        {% do faults.append({'rule_id': id, 'at': rows[1].get('_at'), 'message': 'Rule ' ~ id ~ ': this data_quality_rule_id is a '
            ~ 'duplicate, used by "' ~ rows | map(attribute='rule_name') | join('" and "') ~ '". Give each rule its own id.'}) %}
    {% endfor %}

    {% set cells, seen = [], {} %}
    {% for row in tables.data_quality_rule_execute.rows
        if not data_source or (row['data_quality_data_source_code'] or data_source).lower() == data_source.lower() %}
        {% set match = id_pattern.fullmatch(row['data_quality_rule_id'] or '') %}
        {% set id = match.group(1) | int if match else none %}
        {% set step = (row['rule_process_step_code'] or '').upper().replace(' ', '_').replace('-', '_') %}
        {% set status = (row.get('rule_execute_status_code') or 'A').upper() %}
        {% set identity = ((row['data_quality_data_source_code'] or '').lower(), id, step) %}
        {% set problem =
            none if status == 'I'
            else 'rule_execute_status_code is "' ~ status ~ '". Use A (active) or I (inactive).' if status != 'A'
            else 'data_quality_data_source_code is blank. Name the data source that the rule is for.' if not identity[0]
            else 'data_quality_rule has no rule with this id. Add the rule, or correct the id.' if id not in rules
            else 'rule_process_step_code is "' ~ step ~ '". Use PRE_STAGE or POST_STAGE.' if step not in ('PRE_STAGE', 'POST_STAGE')
            else 'it is listed twice for this data source and step. Remove the duplicate.' if identity in seen
            else none %}
        {% if problem %}
            {% do faults.append({'rule_id': id, 'at': row.get('_at'),
                'message': 'Rule ' ~ (row.data_quality_rule_id or '(blank)') ~ ' in data_quality_rule_execute: ' ~ problem}) %}
        {% elif status == 'A' %}
            {% do seen.update({identity: true}) %}
            {% do cells.append(dict(rules[id][0],
                data_quality_rule_id=id, data_quality_data_source_code=row['data_quality_data_source_code'],
                rule_process_step_code=step, threshold_pass_percent=row.get('threshold_pass_percent'), _execute_at=row.get('_at')
            )) %}
        {% endif %}
    {% endfor %}
    {{ return({'cells': cells | sort(attribute='data_quality_rule_id'), 'faults': faults}) }}
{% endmacro %}

{#- The cells of the rules that judge a batch. It notes on the batch how many were left out, and why. -#}
{% macro _rules_for(batch, tables, feeds={}) %}
    {% set assigned = dqrun._assignments(tables, batch.data_source) %}
    {% set faults = assigned.faults %}
    {% set at_pre_stage = assigned.cells | selectattr('rule_process_step_code', 'eq', 'PRE_STAGE') | list %}
    {% set at_post_stage = assigned.cells | selectattr('rule_process_step_code', 'eq', 'POST_STAGE') | list %}
    {% set picked = dqrun._pick_by_table(batch, at_post_stage, feeds, faults) %}
    {% do dqrun._raise_faults(faults) %}

    {% set left_out = {
        'for another table': at_post_stage | length - picked | length,
        'at PRE_STAGE, which only a feed has': 0 if batch.kind == 'FEED' else at_pre_stage | length,
    } %}
    {% set reasons = [] %}
    {% for reason, count in left_out.items() if count %}{% do reasons.append(count ~ ' ' ~ reason) %}{% endfor %}
    {% do batch.update(rules_left_out=left_out.values() | sum, left_out_reason=reasons | join('; ') or none) %}

    {% set cells = (at_pre_stage if batch.kind == 'FEED' else []) + picked %}
    {% if not cells %}
        {% do dqrun._fail('Data source "' ~ batch.data_source ~ '" has no active rule for ' ~ batch.table_name
            ~ (' (left out: ' ~ batch.left_out_reason ~ ')' if reasons else '') ~ ', so nothing would be checked. '
            ~ 'Add a row to data_quality_rule_execute with this data_quality_data_source_code and status A.') %}
    {% endif %}
    {#- One spelling in the ledger, whichever letter case the caller used. -#}
    {% do batch.update(data_source=cells[0].data_quality_data_source_code) %}
    {{ return(cells) }}
{% endmacro %}

{#- table_name picks among the tables of a data source that has several, and is otherwise only a label. -#}
{% macro _pick_by_table(batch, cells, feeds, faults) %}
    {% set own = [batch.table_name, batch.model_name, batch.feed_name] | select | map('lower') | list %}
    {% set named = cells | map(attribute='table_name') | select | map('lower') | unique | list %}
    {% if not named | reject('in', own) | list %}{{ return(cells) }}{% endif %}

    {% set declared = dqrun._declared_tables(batch.data_source, feeds) %}
    {% set declared_names = declared | sum(start=[]) %}
    {#- Plain dbt does not know the feeds, and nothing declares a checked table, but the ledger has seen them. -#}
    {% set seen = [] if dqrun._stored_format() is none else dqrun._query(
        'select distinct lower(table_name) as name from ' ~ dqrun._ledger('batch')
        ~ ' where lower(data_source) = lower(' ~ dqrun.literal(batch.data_source) ~ ')'
    ) | map(attribute='name') | list %}
    {% set is_named = named | select('in', own) | list | length > 0 %}
    {% set picked = [] %}
    {% for rule in cells %}
        {% set name = (rule.table_name or own[0]).lower() %}
        {% set checks_a_copy = batch.kind == 'CHECK' and not is_named and declared | length == 1 and name in declared_names %}
        {% if name in own or checks_a_copy %}
            {% do picked.append(rule) %}
        {% elif name in declared_names or name in seen or (batch.kind == 'CHECK' and is_named) %}
            {#- For another table. -#}
        {% elif declared | length > 1 %}
            {% do faults.append(dqrun._unknown_table_fault(rule, declared)) %}
        {% else %}
            {% do picked.append(rule) %}
        {% endif %}
    {% endfor %}
    {{ return(picked) }}
{% endmacro %}

{% macro _unknown_table_fault(cells, declared) %}
    {{ return({'rule_id': cells.data_quality_rule_id, 'at': cells.get('_at'),
        'message': 'Rule ' ~ cells.data_quality_rule_id ~ ' (' ~ cells.rule_name ~ '), table_name: data source '
            ~ cells.data_quality_data_source_code ~ ' has no table "' ~ cells.table_name ~ '". Use one of '
            ~ declared | map('first') | join(', ') ~ ', or leave it blank for each of them.'}) }}
{% endmacro %}

{#- The lower-case names by which each gate and feed of a data source is known. -#}
{% macro _declared_tables(data_source, feeds) %}
    {% set tables = {} %}
    {% for node in dqrun._gate_nodes() if node.config.meta.dqrun.data_source | lower == data_source | lower %}
        {% do tables.setdefault(node.alias | lower, [node.alias | lower]).append(node.name | lower) %}
    {% endfor %}
    {% for name, feed in feeds.items() if feed.data_source | lower == data_source | lower %}
        {% do tables.setdefault(feed.table | lower, [feed.table | lower]).append(name) %}
    {% endfor %}
    {{ return(tables.values() | list) }}
{% endmacro %}

{% macro _gate_nodes() %}
    {% set gates = [] %}
    {% for node in graph.nodes.values() if node['config'].get('materialized') == 'dq_gate' %}{% do gates.append(node) %}{% endfor %}
    {{ return(gates) }}
{% endmacro %}
