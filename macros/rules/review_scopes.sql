{#- The scopes in which _review_rules prepares rules. Each also has `at`, where its feed or gate is declared. -#}

{% macro _feed_scopes(review) %}
    {% set scopes = [] %}
    {% for feed in review.layouts.values() %}
        {% set batch = dqrun._new_feed_batch(feed) %}
        {% set options = {
            'at': feed.at, 'feeds': review.feeds, 'scripts': review.scripts, 'offline': review.offline or not feed.columns,
            'control': none if feed.has_control else {}, 'control_fields': feed.control_fields,
        } %}
        {% set scope = dqrun._feed_scope(batch, feed, options) if feed.columns else dqrun._scope(batch, batch.relation_name, none, options) %}
        {#- SQL that is shown reads the published table, so that it can be run. -#}
        {% if scope.offline %}{% do scope.update(rows=batch.relation_name) %}{% endif %}
        {% do scopes.append(scope) %}
    {% endfor %}
    {{ return(scopes) }}
{% endmacro %}

{% macro _gate_scopes(review) %}
    {% set scopes = [] %}
    {% for node in dqrun._gate_nodes() | sort(attribute='name') if node.config.meta.get('dqrun') %}
        {% set settings, relation = node.config.meta.dqrun, dqrun._own_relation(node) %}
        {% set batch = dqrun._new_batch('GATE', settings.data_source, {
            'table_name': node.alias, 'model_name': node.name, 'relation_name': relation | string,
        }) %}
        {% set columns = none if review.offline else dqrun._columns_of(relation) or none %}
        {#- control=ref(...) is not in the config, so only the model's text can show that there is none. -#}
        {% set has_no_control = not settings.control and 'dqrun.gate(' in node.raw_code and 'control' not in node.raw_code %}
        {% do scopes.append(dqrun._scope(batch, relation, columns, {
            'at': node.original_file_path, 'offline': columns is none, 'control': {} if has_no_control else none,
            'ancestors': dqrun._ancestors(node.unique_id),
        })) %}
    {% endfor %}
    {{ return(scopes) }}
{% endmacro %}

{#- For `dqrun check`, whose table is named only when it runs. -#}
{% macro _unknown_table_scope(data_source, review) %}
    {% set batch = dqrun._new_batch('CHECK', data_source, {'table_name': 'checked_table', 'relation_name': 'checked_table'}) %}
    {{ return(dqrun._scope(batch, 'checked_table', none, {'offline': true, 'control': none, 'feeds': review.feeds, 'scripts': review.scripts})) }}
{% endmacro %}

{#- A trailer's fields are named in dqrun.yml, though their values are not known yet. -#}
{% macro _require_trailer_fields(rules, scope) %}
    {% set control = {} %}
    {% for name in scope.control_fields %}{% do control.update({name.lower(): {'name': name, 'text': 'unknown'}}) %}{% endfor %}
    {% for rule in rules %}
        {% for cell in rule.readings %}{% do dqrun._control_field(dict(rule, scope={'control': control}), cell, rule.cells[cell][8:]) %}{% endfor %}
    {% endfor %}
{% endmacro %}
