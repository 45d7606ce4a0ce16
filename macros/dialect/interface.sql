{#- How warehouses write values, names and types. An adapter overrides what it must in its folder beside this file. -#}

{#- Why this release of the warehouse cannot run the dialect, or none. -#}
{% macro _why_unsupported() %}{{ return(adapter.dispatch('dq_why_unsupported', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_why_unsupported() %}{{ return(none) }}{% endmacro %}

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

{% macro _identifier(name) %}{{ return(dqrun._identifiers([name])[0]) }}{% endmacro %}

{% macro _identifiers(names) %}{{ return(adapter.dispatch('dq_identifiers', 'dqrun')(names)) }}{% endmacro %}
{% macro default__dq_identifiers(names) %}
    {% set quoted = [] %}
    {% for name in names %}{% do quoted.append('"' ~ name.replace('"', '""') ~ '"') %}{% endfor %}
    {{ return(quoted) }}
{% endmacro %}

{#- The warehouse's name for each of dqrun's types. Any other, such as decimal(10,2), is used as it is. -#}
{% macro _types() %}{{ return(adapter.dispatch('dq_types', 'dqrun')()) }}{% endmacro %}
{% macro default__dq_types() %}
    {{ return({'text': 'text', 'integer': 'bigint', 'double': 'double precision'}) }}
{% endmacro %}

{#- One of those, or a decimal(p,s), as a column's definition spells it. -#}
{% macro _type(type) %}{{ return(adapter.dispatch('dq_type', 'dqrun')(type)) }}{% endmacro %}
{% macro default__dq_type(type) %}{{ return(dqrun._types().get(type, type)) }}{% endmacro %}

{#- A cast to such a type, from a number, or from text that is known to be valid. -#}
{% macro _as_type(sql, type) %}{{ return(adapter.dispatch('dq_as_type', 'dqrun')(sql, type)) }}{% endmacro %}
{% macro default__dq_as_type(sql, type) %}{{ return('cast(' ~ sql ~ ' as ' ~ dqrun._type(type) ~ ')') }}{% endmacro %}

{#- A table in a from clause, with an alias. `rows` are lists of constants in SQL, and a `null` among them is text. -#}
{% macro _values(rows, names, alias) %}
    {{ return(adapter.dispatch('dq_values', 'dqrun')(rows, names, alias)) }}
{% endmacro %}
{% macro default__dq_values(rows, names, alias) -%}
(values
    {%- for row in rows %}
    ({{ row | join(', ') }}){{ ',' if not loop.last }}
    {%- endfor %}
) as {{ alias }} ({{ names | join(', ') }})
{%- endmacro %}

{#- [{name, type}] in order, or [] when the relation does not exist. Never read from dbt's cache. Optional keys:

    sql           its quoted name, where _identifier would not give that
    sql_type      its exact type, as a cast or a definition must spell it
    base          another type that its values are to be read as
    is_collated   true when its text may have a collation of its own
    has_no_order  true when the warehouse cannot sort or group by it -#}
{% macro _describe(relation) %}{{ return(adapter.dispatch('dq_describe', 'dqrun')(relation)) }}{% endmacro %}
{% macro default__dq_describe(relation) %}
    {% do dqrun._fail('dqrun has no dialect for the ' ~ adapter.type() ~ ' adapter. See docs/warehouses.md.') %}
{% endmacro %}

{#- _describe for each of some relations, in one statement where the warehouse can. -#}
{% macro _describe_all(relations) %}
    {{ return(adapter.dispatch('dq_describe_all', 'dqrun')(relations)) }}
{% endmacro %}
{% macro default__dq_describe_all(relations) %}
    {% set described = [] %}
    {% for relation in relations %}{% do described.append(dqrun._describe(relation)) %}{% endfor %}
    {{ return(described) }}
{% endmacro %}

{#- For each select, why it would not run, or none. Jinja cannot catch a database error, so the warehouse has to.
    Where it cannot, wrong SQL fails the statement that uses it. -#}
{% macro _sql_errors(selects) %}{{ return(adapter.dispatch('dq_sql_errors', 'dqrun')(selects)) }}{% endmacro %}
{% macro default__dq_sql_errors(selects) %}{{ return([none] * selects | length) }}{% endmacro %}
