{#- The entry points of the runner, in this folder, take and return plain data, and change no argument. They are
    private: dqrun/_ledger/macros.py is their only caller, and a runner refuses a package of another version. -#}

{#- The runner gets them from here, bound to this call's context, and then calls them itself. -#}
{% macro _bound_macros() %}{{ return(dqrun) }}{% endmacro %}

{#- What the project declares. It needs no connection. -#}
{% macro _api_project() %}
    {% set rule_tables = {} %}
    {% for name in dqrun._rule_table_columns() %}
        {% set table = {'node': dqrun._rule_node(name), 'if_missing': dqrun._missing_rule_table(name)} %}
        {% do rule_tables.update({name: table}) %}
    {% endfor %}
    {{ return({'rule_tables': rule_tables}) }}
{% endmacro %}

{#- A rule table as the warehouse has it. -#}
{% macro _api_rule_table(name) %}
    {% do dqrun._require_selftest() %}
    {{ return(dqrun._loaded_rule_table(dqrun._rule_node(name))) }}
{% endmacro %}

{#- Stores the `seeds` that the runner has read, and records how both rule tables have changed. `is_built` is whether
    the runner has just built those that are models. Returns {tables, changes}. -#}
{% macro _api_deploy_rules(seeds, is_built) %}
    {% set tables, states, wanted = {}, [], [] %}
    {% for name in seeds %}
        {% set node = dqrun._rule_node(name) %}
        {% do wanted.extend([{'relation': dqrun._own_relation(node)}, {'relation': dqrun._seed_note(node)}]) %}
    {% endfor %}
    {% set read = dqrun._read_tables(wanted) if wanted else {} %}
    {% for name in dqrun._rule_table_columns() %}
        {% set node = dqrun._rule_node(name) %}
        {% set table = seeds[name] if name in seeds else dqrun._loaded_rule_table(node) %}
        {% set before = dqrun._store_rule_seed(node, table, read) if name in seeds else none %}
        {% do states.append({'name': name, 'rows': before, 'is_own': false}) if before is not none %}
        {% do states.append({'name': name, 'rows': table.rows, 'is_own': name in seeds or is_built}) %}
        {% do tables.update({name: table}) %}
    {% endfor %}
    {% set changes = dqrun._record_rules(states) %}
    {% do dqrun._commit() %}
    {{ return({'tables': tables, 'changes': changes}) }}
{% endmacro %}

{% macro _api_selftest(only_tidy) %}
    {{ return(dqrun._drop_scratch() if only_tidy else dqrun._selftest()) }}
{% endmacro %}
