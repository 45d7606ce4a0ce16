{#- Where a table could not take a column, or would change its values. -#}

{#- Why a table that has the columns `existing` cannot be given one of a described type, or none. -#}
{% macro _why_not_added(type, relation, existing) %}
    {{ return(adapter.dispatch('dq_why_not_added', 'dqrun')(type, relation, existing)) }}
{% endmacro %}
{% macro default__dq_why_not_added(type, relation, existing) %}
    {{ return('a described type is in lower case, which would change the members of an enum' if 'enum(' in type else none) }}
{% endmacro %}

{% macro spark__dq_why_not_added(type, relation, existing) %}
    {% if 'struct<' in type and dqrun._sql_errors(['select cast(null as ' ~ type ~ ')'])[0] %}
        {{ return('a described type does not quote the names of its fields') }}
    {% endif %}
    {% set unknown_to_hive = modules.re.compile('\\b(timestamp_ntz|interval|variant)\\b') %}
    {% if existing and unknown_to_hive.search(type) and not unknown_to_hive.search(existing | map(attribute='type') | join(' '))
        and dqrun._query('set spark.sql.catalogImplementation')[0].value == 'hive' and dqrun._spark_storage(relation).format == 'parquet' %}
        {{ return('a Hive metastore cannot give a table its first ' ~ type ~ ' column') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{#- The condition that a column's value is changed by an insert into `stored`, a column of another type; or none. -#}
{% macro _changed_by_insert(column, stored) %}{{ return(adapter.dispatch('dq_changed_by_insert', 'dqrun')(column, stored)) }}{% endmacro %}
{% macro default__dq_changed_by_insert(column, stored) %}
    {% if stored.kind in ('text', 'other') or column.kind == 'other' %}{{ return(none) }}{% endif %}
    {% set types = dqrun._types() %}
    {% set there, back = ('int' if stored.type == 'integer' else types.get(stored.type, stored.type)), types.get(column.type, column.type) %}
    {{ return('cast(cast(' ~ column.sql ~ ' as ' ~ there ~ ') as ' ~ back ~ ') is distinct from ' ~ column.sql) }}
{% endmacro %}

{% macro spark__dq_changed_by_insert(column, stored) %}
    {#- An insert matches the fields of a struct by position. -#}
    {{ return(column.sql ~ ' is not null' if '<' in stored.type else dqrun.default__dq_changed_by_insert(column, stored)) }}
{% endmacro %}
