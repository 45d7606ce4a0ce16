{% macro postgres__dq_create_table(relation, table) %}
    {% set sql %}
        create table {{ relation }} ({{ dqrun._column_definitions(table.columns) }})
        {{ 'partition by list (' ~ table.partition_by ~ ')' if table.partition_by }};
        {% if table.unique %}create unique index on {{ relation }} ({{ table.unique }});{% endif %}
        {% for index in table.indexes %}create index on {{ relation }} ({{ index }});{% endfor %}
    {% endset %}
    {% do dqrun._execute(sql) %}
{% endmacro %}

{% macro postgres__dq_create_table_as(relation, select, durable) %}
    {% do dqrun._execute('create ' ~ ('' if durable else 'unlogged ') ~ 'table ' ~ relation ~ ' as\n' ~ select) %}
{% endmacro %}

{% macro postgres__dq_ensure_partition(relation, value) %}
    {% set partition = relation.replace_path(identifier=relation.identifier[:50] ~ '_' ~ local_md5(value)[:12]) %}
    {% if dqrun._describe(partition) %}{{ return(none) }}{% endif %}
    {% do dqrun._lock_ledger() %}
    {% if not dqrun._describe(partition) %}
        {#- Attaching, unlike `partition of`, does not wait for those who read or write other partitions. -#}
        {% do dqrun._execute('create table ' ~ partition ~ ' (like ' ~ relation ~ ')') %}
        {% do dqrun._execute('alter table ' ~ relation ~ ' attach partition ' ~ partition ~ ' for values in (' ~ dqrun.literal(value) ~ ')') %}
    {% endif %}
    {% do dqrun._commit() %}
{% endmacro %}

{% macro postgres__dq_lock_ledger() %}
    {% do dqrun._execute("select pg_advisory_xact_lock(hashtextextended('dqrun ledger', 0))") %}
{% endmacro %}

{% macro postgres__dq_pause() %}{% do dqrun._execute('select pg_sleep(0.1)') %}{% endmacro %}

{% macro postgres__dq_analyze(relation) %}{% do dqrun._execute('analyze ' ~ relation) %}{% endmacro %}
