{% macro spark__dq_other_as_text(sql, type) %}
    {#- A cast gives a binary's raw bytes, and [a, b] for both one element and two. -#}
    {% if type == 'binary' %}{{ return('hex(' ~ sql ~ ')') }}{% endif %}
    {% if '<' not in type and type != 'variant' %}{{ return(dqrun._as_text(sql, 'other')) }}{% endif %}
    {{ return('to_json(' ~ sql ~ ", map('ignoreNullFields', 'false', 'timeZone', 'UTC', "
        ~ "'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS'))") }}
{% endmacro %}

{% macro spark__dq_valid_text(sql) %}{{ return('make_valid_utf8(' ~ sql ~ ')') }}{% endmacro %}

{% macro spark__dq_why_not_added(type, relation, existing) %}
    {% if 'struct<' in type and dqrun._sql_errors(['select cast(null as ' ~ type ~ ')'])[0] %}
        {{ return('a described type does not quote the names of its fields') }}
    {% endif %}
    {% set unknown_to_hive = modules.re.compile('\\b(timestamp_ntz|interval|variant)\\b') %}
    {% if existing and unknown_to_hive.search(type)
        and not unknown_to_hive.search(existing | map(attribute='type') | join(' '))
        and dqrun._query('set spark.sql.catalogImplementation')[0].value == 'hive'
        and dqrun._spark_storage(relation).format == 'parquet' %}
        {{ return('a Hive metastore cannot give a table its first ' ~ type ~ ' column') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{% macro spark__dq_cast(sql, from_type, to_type, or_null) %}
    {#- Spark matches the fields of a struct by position. -#}
    {% set is_struct = 'struct<' in from_type or 'struct<' in to_type %}
    {{ return(dqrun.default__dq_cast('null' if is_struct else sql, from_type, to_type, or_null)) }}
{% endmacro %}
