{#- The basics in which warehouses differ. An adapter overrides what it must in its folder beside this file. -#}

{#- Takes a list because dispatching once per value is too slow for hundreds of rules. -#}
{% macro _literals(values) %}{{ return(adapter.dispatch('dq_literals', 'dqrun')(values)) }}{% endmacro %}
{% macro default__dq_literals(values) %}
    {% set literals = [] %}
    {% for value in values %}
        {% do literals.append('null' if value is none else "'" ~ (value | string).replace("'", "''") ~ "'") %}
    {% endfor %}
    {{ return(literals) }}
{% endmacro %}

{#- A regex for text in quotes, in SQL that a user wrote. -#}
{% macro _literal_pattern() %}{{ return(adapter.dispatch('dq_literal_pattern', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_literal_pattern() %}{{ return("e'(?:[^'\\\\]|\\\\.|'')*'|'(?:[^']|'')*'") }}{% endmacro %}

{% macro _identifier(name) %}{{ return(adapter.dispatch('dq_identifier', 'dqrun')(name)) }}{% endmacro %}
{% macro default__dq_identifier(name) %}{{ return('"' ~ name.replace('"', '""') ~ '"') }}{% endmacro %}

{#- The warehouse's name for each of dqrun's types. Any other, such as decimal(10,2), is used as it is. -#}
{% macro _types() %}{{ return(adapter.dispatch('dq_types', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_types() %}
    {{ return({'text': 'text', 'integer': 'bigint', 'double': 'double precision'}) }}
{% endmacro %}

{#- [{name, type}] in order, or [] when the relation does not exist. Never read from dbt's cache. Optional keys:

    sql_type      its exact type, as a cast or a definition must spell it
    base          another type that its values are to be read as
    is_collated   true when its text may have a collation of its own
    has_no_order  true when the warehouse cannot sort or group by it -#}
{% macro _describe(relation) %}{{ return(adapter.dispatch('dq_describe', 'dqrun')(relation)) }}{% endmacro %}
{% macro default__dq_describe(relation) %}
    {% do dqrun._fail('dqrun has no dialect for the ' ~ adapter.type() ~ ' adapter. See docs/warehouses.md.') %}
{% endmacro %}

{% macro _as_utc(sql) %}{{ return(adapter.dispatch('dq_as_utc', 'dqrun')(sql)) }}{% endmacro %}
{% macro default__dq_as_utc(sql) %}{{ return("timezone('UTC', " ~ sql ~ ")") }}{% endmacro %}

{% macro _as_text(sql, kind) %}{{ return(adapter.dispatch('dq_as_text', 'dqrun')(sql, kind)) }}{% endmacro %}
{% macro default__dq_as_text(sql, kind) %}{{ return('cast(' ~ sql ~ ' as text)') }}{% endmacro %}

{#- Text ordered by code point, whatever the database's collation. -#}
{% macro _by_code_point(sql) %}{{ return(adapter.dispatch('dq_by_code_point', 'dqrun')(sql)) }}{% endmacro %}
{% macro default__dq_by_code_point(sql) %}{{ return(sql) }}{% endmacro %}

{#- Text that is equal only to the same characters, whatever its column's collation. -#}
{% macro _without_collation(sql) %}{{ return(adapter.dispatch('dq_without_collation', 'dqrun')(sql)) }}{% endmacro %}
{% macro default__dq_without_collation(sql) %}{{ return(dqrun._by_code_point(sql)) }}{% endmacro %}

{#- True when the whole text matches a pattern from _portable_regex. A dot matches a line break too. -#}
{% macro _matches(sql, pattern, ignore_case=false) %}
    {{ return(adapter.dispatch('dq_matches', 'dqrun')(sql, pattern, ignore_case)) }}
{% endmacro %}

{#- A hash of text as an integer, which can be summed into a hash of a set of rows. -#}
{% macro _hash_number(sql) %}{{ return(adapter.dispatch('dq_hash_number', 'dqrun')(sql)) }}{% endmacro %}

{% macro _edit_distance(left, right) %}
    {{ return(adapter.dispatch('dq_edit_distance', 'dqrun')(left, right)) }}
{% endmacro %}
{% macro default__dq_edit_distance(left, right) %}{{ return('levenshtein(' ~ left ~ ', ' ~ right ~ ')') }}{% endmacro %}

{#- The sum of a column of that kind, which may be beyond the column's own type. -#}
{% macro _sum(sql, kind) %}{{ return(adapter.dispatch('dq_sum', 'dqrun')(sql, kind)) }}{% endmacro %}
{% macro default__dq_sum(sql, kind) %}{{ return('sum(' ~ sql ~ ')') }}{% endmacro %}

{#- The average of a column of that kind, good to at least nine decimals. -#}
{% macro _average(sql, kind) %}{{ return(adapter.dispatch('dq_average', 'dqrun')(sql, kind)) }}{% endmacro %}
{% macro default__dq_average(sql, kind) %}{{ return('avg(' ~ sql ~ ')') }}{% endmacro %}

{#- For each select, why it would not run, or none. Jinja cannot catch a database error, so the warehouse has to. -#}
{% macro _sql_errors(selects) %}{{ return(adapter.dispatch('dq_sql_errors', 'dqrun')(selects)) }}{% endmacro %}
