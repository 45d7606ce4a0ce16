{#- What `dqrun suggest` needs to know of the project. -#}

{#- A select of a relation's first rows as text, with the data source of its feed or gate, if it has one. -#}
{% macro _sample_of(name, feeds, limit) %}
    {% set found = dqrun._existing_relation(name, feeds) %}
    {% set kinds, texts = {}, [] %}
    {% for column in found.columns if not column.name.startswith('_dq_') %}
        {% do kinds.update({column.name: column.kind}) %}
        {% do texts.append(column.text ~ ' as c' ~ loop.index) %}
    {% endfor %}
    {% set sources = [] %}
    {% if found.node and found.node.config.get('materialized') == 'dq_gate' %}{% do sources.append(found.node.config.meta.dqrun.data_source) %}{% endif %}
    {% for feed in feeds.values() if dqrun._target_table(feed.table) | string == found.relation | string %}{% do sources.append(feed.data_source) %}{% endfor %}
    {{ return({
        'select': 'select ' ~ texts | join(', ') ~ ' from ' ~ found.relation ~ ' limit ' ~ limit, 'kinds': kinds,
        'row_count': dqrun._count(found.relation), 'table': found.relation.identifier, 'data_source': sources[0] if sources else none,
    }) }}
{% endmacro %}

{#- The highest id in either rule table, and the (check, column) pairs that a data source has already. -#}
{% macro _rules_present(tables, data_source, table_name) %}
    {% for name, table in tables.items() if dqrun._missing_columns(name, table.columns) %}
        {% do dqrun._fail(dqrun._header_faults(name, table.columns)[0]) %}
    {% endfor %}
    {% set id_pattern, ids, checks = dqrun._id_pattern(), [0], [] %}
    {% for row in tables.data_quality_rule.rows + tables.data_quality_rule_execute.rows %}
        {% set match = id_pattern.fullmatch(row['data_quality_rule_id'] or '') %}
        {% if match %}{% do ids.append(match.group(1) | int) %}{% endif %}
    {% endfor %}
    {% for cells in dqrun._assignments(tables, data_source).cells if not table_name or (cells.get('table_name') or table_name) | lower == table_name | lower %}
        {% do checks.append((dqrun._check_name(cells), (cells.get('data_name') or '') | lower)) %}
    {% endfor %}
    {{ return({'highest_id': ids | max, 'checks': checks}) }}
{% endmacro %}

{#- In lower case: what a new feed's table or data source would collide with. -#}
{% macro _names_in_project() %}
    {% set names = dqrun._gate_nodes() | map(attribute='config.meta.dqrun.data_source') | list %}
    {% for node in graph.nodes.values() if node['resource_type'] in ('model', 'seed', 'snapshot') %}{% do names.extend([node['name'], node['alias']]) %}{% endfor %}
    {{ return(names | map('lower') | list) }}
{% endmacro %}
