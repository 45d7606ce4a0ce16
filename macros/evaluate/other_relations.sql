{#- Another relation that a rule reads, as {relation, columns}. `columns` is none offline, and [] with a fault unless
    the relation `may_be_missing`. -#}
{% macro _other_relation(rule, name, may_be_missing=false) %}
    {% set scope = rule.scope %}
    {#- A name in lower case is resolved without asking the warehouse. -#}
    {% set found = dqrun._resolve_relation(name.lower() if scope.offline else name, scope.feeds) %}
    {% set node = found.node if found else none %}
    {% if node and scope.ancestors is not none and node.unique_id not in scope.ancestors %}
        {% do dqrun._fault(rule, 'check_value', 'it reads ' ~ node.name ~ ', which dbt may build after this ' ~ ('model' if 'declared_by' in scope else 'gate') ~ '. Add '
            ~ "depends_on=[ref('" ~ node.name ~ "')] to " ~ scope.get('declared_by', 'dqrun.gate() in ' ~ scope.batch.model_name) ~ '.') %}
        {{ return({'name': name, 'relation': name, 'columns': []}) }}
    {% endif %}
    {% if scope.offline %}{{ return({'name': name, 'relation': found.relation if found else name, 'columns': none}) }}{% endif %}
    {% set columns = dqrun._columns_of(found.relation) if found else [] %}
    {#- A baseline may be the very table that this batch is the first to fill. -#}
    {% if not columns and not (may_be_missing and found and found.relation | string == scope.batch.relation_name) %}
        {% do dqrun._fault(rule, 'check_value', 'there is no relation "' ~ name ~ '" in target ' ~ target.name
            ~ '. Name a built model, seed or feed, source_name.table or schema.table.') %}
    {% endif %}
    {{ return({'name': name, 'relation': found.relation if found else name, 'columns': columns}) }}
{% endmacro %}

{#- The same-named columns of another relation. -#}
{% macro _other_columns(rule, other, names) %}
    {% set columns = [] %}
    {% for name in names if other.columns != [] %}
        {% set column = dqrun._find_column(other.columns or dqrun._columns([{'name': name, 'type': 'unknown'}]), name) %}
        {% if not column %}
            {% do dqrun._fault(rule, 'check_value', other.name ~ ' has no column "' ~ name ~ '". It has: ' ~ other.columns | map(attribute='name') | join(', ') ~ '.') %}
        {% endif %}
        {% do columns.append(column) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
