{% macro postgres__dq_create_table(relation, table) %}
    {% set sql %}
        create table {{ relation }} ({{ dqrun._column_definitions(table.columns) }})
        {{ 'partition by list (' ~ table.partition_by ~ ')' if table.partition_by }};
        {% if table.unique %}create unique index on {{ relation }} ({{ table.unique }});{% endif %}
        {% for index in table.indexes %}create index on {{ relation }} ({{ index }});{% endfor %}
    {% endset %}
    {% do dqrun._execute(sql) %}
    {% do dqrun._postgres_share(relation) %}
{% endmacro %}

{% macro postgres__dq_create_table_as(relation, select, durable) %}
    {% do dqrun._execute('create ' ~ ('' if durable else 'unlogged ') ~ 'table ' ~ relation ~ ' as\n' ~ select) %}
    {% if durable %}{% do dqrun._postgres_share(relation) %}{% endif %}
{% endmacro %}

{#- Only the owner can attach a partition. Rows that have none of their own go to the default one. -#}
{% macro postgres__dq_ensure_partition(relation, value) %}
    {% set partition = dqrun._postgres_partition(relation, value) %}
    {% if dqrun._describe(partition) or not dqrun._may_alter(relation) %}{{ return(none) }}{% endif %}
    {% set default = dqrun._postgres_partition(relation, none) %}
    {% set bound = 'for values in (' ~ dqrun.literal(value) ~ ')' if value else 'default' %}
    {#- Before the default partition is read: whoever has this lock may be waiting for its readers. -#}
    {% do dqrun._lock_ledger() %}
    {% set has_rows = value and dqrun._any_row(relation, 'partition_id = ' ~ dqrun.literal(value)) %}
    {% if not has_rows and not dqrun._describe(partition) %}
        {#- Attaching waits for whoever reads or writes the default partition. Rather than hold them up, give up. -#}
        {% do dqrun._sql_errors([("set local lock_timeout = '500ms'; " if dqrun._describe(default) else '')
            ~ 'create table ' ~ partition ~ ' (like ' ~ relation ~ '); '
            ~ 'alter table ' ~ relation ~ ' attach partition ' ~ partition ~ ' ' ~ bound]) %}
    {% endif %}
    {% do dqrun._commit() %}
{% endmacro %}

{% macro _postgres_partition(relation, value) %}
    {% set suffix = local_md5(value)[:12] if value else 'default' %}
    {{ return(relation.replace_path(identifier=relation.identifier[:50] ~ '_' ~ suffix)) }}
{% endmacro %}

{% macro postgres__dq_lock_ledger() %}
    {% do dqrun._execute("select pg_advisory_xact_lock(hashtextextended('dqrun ledger', 0))") %}
    {{ return(true) }}
{% endmacro %}

{% macro postgres__dq_analyze(relation) %}{% do dqrun._execute('analyze ' ~ relation) %}{% endmacro %}

{#- NULL when there is no such relation. -#}
{% macro _postgres_oid(relation) %}{{ return('to_regclass(' ~ dqrun.literal(relation | string) ~ ')') }}{% endmacro %}
