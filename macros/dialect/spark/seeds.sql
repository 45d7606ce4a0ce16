{#- dbt-spark's session method pastes a seed's cells into SQL unescaped: a quote breaks the statement, a backslash is
    lost, and a blank cell becomes the word None. A project that lists dqrun under `dispatch` gets this loader
    instead. -#}
{% macro spark__load_csv_rows(model, agate_table) %}
    {% set columns = {} %}
    {% for column in dqrun._describe(this) %}{% do columns.update({column.name: column.type}) %}{% endfor %}
    {% for chunk in agate_table.rows | batch(1000) %}
        {% set rows = [] %}
        {% for row in chunk %}{% do rows.append(dict(zip(columns, row))) %}{% endfor %}
        {% do dqrun._execute('insert into ' ~ this ~ '\n' ~ dqrun._select_values(columns, rows)) %}
    {% endfor %}
    {{ return('-- ' ~ agate_table.rows | length ~ ' rows, inserted as literals') }}
{% endmacro %}

{% macro spark__dq_require_exact_seed() %}
    {% if execute and adapter.dispatch('load_csv_rows', 'dbt').macro.package_name == 'dbt_spark' %}
        {% do dqrun._fail("dbt-spark's own loader can change the quotes, backslashes and blank cells of " ~ model.name
            ~ ". Add these lines to dbt_project.yml, so that dqrun's is used:\n\n"
            ~ "dispatch:\n  - macro_namespace: dbt\n    search_order: ["
            ~ project_name ~ ', dqrun, dbt]\n') %}
    {% endif %}
{% endmacro %}
