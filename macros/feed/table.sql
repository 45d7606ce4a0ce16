{#- An insert would round or cut values to fit other types. Returns the table's columns, or [] if there is none. -#}
{% macro _require_fitting_table(feed) %}
    {% set relation = dqrun._target_table(feed.table) %}
    {% if feed.mode == 'merge' %}{% do dqrun._require_merge(relation) %}{% endif %}
    {% set node = dqrun._resolve_relation(target.schema ~ '.' ~ feed.table).node %}
    {% if node %}
        {% do dqrun._fail('Feed ' ~ feed.name ~ ' publishes to ' ~ relation ~ ', which the ' ~ node.resource_type ~ ' '
            ~ node.name ~ ' builds. Give the feed another `table` in dqrun.yml.') %}
    {% endif %}
    {% set existing = dqrun._columns_of(relation) %}
    {% set columns = dqrun._feed_columns(feed) %}
    {% set limit = dqrun._why_not_stored(columns, existing | length > columns | length) %}
    {% if limit %}{% do dqrun._fail('Feed ' ~ feed.name ~ ' cannot be stored: ' ~ limit ~ '.') %}{% endif %}
    {% for column in columns %}
        {% set stored = dqrun._find_column(existing, column.name) %}
        {% if stored and not dqrun._has_type(stored, column.type) %}
            {% do dqrun._fail('Feed ' ~ feed.name ~ ' declares ' ~ column.name ~ ' as '
                ~ feed.columns.get(column.name, 'integer') ~ ', but in ' ~ relation ~ ' it is '
                ~ stored.type ~ '. Alter that column, or change its type or the `table` in dqrun.yml.') %}
        {% endif %}
        {% set obstacle = dqrun._why_not_added(column.type, relation, existing) if existing and not stored else none %}
        {% if obstacle %}
            {% do dqrun._fail('Feed ' ~ feed.name ~ ' has the new column ' ~ column.name ~ ', but ' ~ obstacle
                ~ '. Copy ' ~ relation ~ ' into a table that has the column and the same partitions, '
                ~ 'and name that as `table` in dqrun.yml.') %}
        {% endif %}
    {% endfor %}
    {{ return(existing) }}
{% endmacro %}
