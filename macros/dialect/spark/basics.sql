{#- Spark's expressions and catalog. How it stores rows is in tables.sql. dbt-spark turns ANSI mode off
    where it can, so everything here gives the same answer with it on or off. -#}

{% macro spark__dq_why_unsupported() %}
    {#- Told by a function that came with 4.0: Databricks has such functions in runtimes whose version() is 3.5. -#}
    {% if dqrun._query("show system functions like 'make_valid_utf8'") %}{{ return(none) }}{% endif %}
    {% set version = dqrun._query('select version() as version')[0].version.split(' ')[0] %}
    {{ return('dqrun needs Spark 4.0 or later, and target ' ~ target.name ~ ' has ' ~ version
        ~ '. Nothing was checked or published. Upgrade Spark, or on Databricks its runtime.') }}
{% endmacro %}

{% macro spark__dq_literals(values) %}
    {#- Spark replaces ${name} with a setting or an environment variable before it parses, even inside quotes. -#}
    {% set literals = [] %}
    {% for value in values %}
        {% do literals.append('null' if value is none
            else "'" ~ (value | string).replace('\\', '\\\\').replace("'", "\\'").replace('${', '$\\u007B') ~ "'") %}
    {% endfor %}
    {{ return(literals) }}
{% endmacro %}

{% macro spark__dq_literal_pattern() %}{{ return("r'[^']*'|'(?:[^'\\\\]|\\\\.|'')*'") }}{% endmacro %}

{% macro spark__dq_identifiers(names) %}
    {% set quoted = [] %}
    {% for name in names %}
        {% if '${' in name %}
            {% do dqrun._fail('Spark cannot quote the name ' ~ name ~ ', because it has ${ in it. Rename it.') %}
        {% endif %}
        {% do quoted.append('`' ~ name.replace('`', '``') ~ '`') %}
    {% endfor %}
    {{ return(quoted) }}
{% endmacro %}

{% macro spark__dq_types() %}
    {{ return({
        'text': 'string', 'integer': 'bigint', 'double': 'double', 'timestamp': 'timestamp_ntz',
        'timestamp with time zone': 'timestamp_ltz',
    }) }}
{% endmacro %}

{% macro spark__dq_describe(relation) %}
    {% set standard_names = {'timestamp': 'timestamp with time zone', 'int': 'integer'} %}
    {% set columns = [] %}
    {% for row in dqrun._spark_description(relation) %}
        {#- Partitioning and table details follow the columns, under headings that have no type. -#}
        {% if not row.data_type %}{{ return(columns) }}{% endif %}
        {% set type = row.data_type %}
        {% if ' more field' in type %}
            {#- A description stops at the 25th field of a struct. -#}
            {% set type = dqrun._query('select typeof(first(' ~ dqrun._identifier(row.col_name) ~ ')) as whole from '
                ~ relation ~ ' where false')[0].whole %}
        {% endif %}
        {% do columns.append({
            'name': row.col_name, 'type': standard_names.get(type, type), 'is_collated': ' collate ' in type,
            'sql_type': 'timestamp_ltz' if type == 'timestamp' else type,
            'has_no_order': modules.re.search('(^|[<:,])(map<|variant($|[>,]))', type) is not none,
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{#- Existence is asked first: PySpark prints a stack trace for each failed statement, even one that is caught. -#}
{% macro _spark_description(relation, extended=false) %}
    {% set statement = 'describe table ' ~ ('extended ' if extended else '') ~ relation %}
    {% set not_found = '(TABLE_OR_VIEW|SCHEMA)_NOT_FOUND|REQUIRES_SINGLE_PART_NAMESPACE' %}
    {% if not modules.re.fullmatch('(\\w+[.])+\\w+', relation.schema ~ '.' ~ relation.identifier, modules.re.ASCII)
        or modules.re.search(not_found, dqrun._spark_error(statement) or '') %}
        {{ return([]) }}
    {% endif %}
    {{ return(dqrun._query(statement)) }}
{% endmacro %}

{#- Why a statement would not run, or none. `explain` returns an error instead of raising it. -#}
{% macro _spark_error(statement) %}
    {% set plan = dqrun._query('explain ' ~ statement) | map(attribute='plan') | select | join('\n') %}
    {% set lines = plan.splitlines() | map('trim') | select | list %}
    {{ return(lines[1].split(' SQLSTATE')[0] if lines[0].startswith('Error occurred') else none) }}
{% endmacro %}

{% macro spark__dq_as_utc(sql) %}
    {#- From the instant itself: by way of the session's zone, the hour that repeats in autumn would be ambiguous. -#}
    {{ return('timestampadd(microsecond, unix_micros(' ~ sql ~ "), timestamp_ntz '1970-01-01 00:00:00')") }}
{% endmacro %}

{% macro spark__dq_as_text(sql, kind) %}
    {#- Without ANSI mode, cast writes the decimal 0.000000000 as 0E-9, and try_cast does not. -#}
    {% set text = ('try_cast(' if kind == 'decimal' else 'cast(') ~ sql ~ ' as string)' %}
    {% if kind != 'double' %}{{ return(text) }}{% endif %}
    {#- Java writes 1.0, 1.0E7 and 1.0E-7 where other warehouses write 1, 10000000 and 1e-07. -#}
    {% set plain = "regexp_replace(cast(cast(" ~ text ~ " as decimal(38, 21)) as string), '[.]?0+$', '')" %}
    {% set exponent = "regexp_replace(regexp_replace(regexp_replace(" ~ text
        ~ ", '[.]0(?=E|$)', ''), 'E(?=[0-9])', 'e+'), 'E-(?=[0-9]$)', 'e-0')" %}
    {{ return('case when abs(' ~ sql ~ ') >= 1e-4 and abs(' ~ sql ~ ') < 1e15 then ' ~ plain ~ ' else replace('
        ~ exponent ~ ", 'E', 'e') end") }}
{% endmacro %}

{% macro spark__dq_by_code_point(sql) %}{{ return('collate(' ~ sql ~ ", 'UTF8_BINARY')") }}{% endmacro %}

{% macro spark__dq_matches(sql, pattern, ignore_case) %}
    {% set flags = '(?siu)' if ignore_case else '(?s)' %}
    {{ return('regexp_like(' ~ sql ~ ', ' ~ dqrun.literal(flags ~ '\\A(?:' ~ pattern ~ ')\\z') ~ ')') }}
{% endmacro %}

{% macro spark__dq_trim_end(sql, character) %}
    {{ return("trim(trailing '" ~ character ~ "' from " ~ sql ~ ')') }}
{% endmacro %}

{% macro spark__dq_hash_number(sql) %}
    {{ return('cast(conv(substr(md5(' ~ sql ~ '), 1, 15), 16, 10) as bigint)') }}
{% endmacro %}

{% macro spark__dq_sum(sql, kind) %}
    {#- A sum of integers would wrap around at 64 bits. -#}
    {{ return('sum(cast(' ~ sql ~ ' as decimal(20, 0)))' if kind == 'integer' else 'sum(' ~ sql ~ ')') }}
{% endmacro %}

{% macro spark__dq_average(sql, kind) %}
    {#- Spark rounds the average of a decimal to four more places than it has. -#}
    {{ return('cast(sum(' ~ sql ~ ') as double) / nullif(count(' ~ sql ~ '), 0)' if kind == 'decimal'
        else 'avg(' ~ sql ~ ')') }}
{% endmacro %}

{% macro spark__dq_sql_errors(selects) %}
    {% set errors = {} %}
    {% for select in selects | unique(case_sensitive=true) %}
        {#- As a literal, so that a syntax error is not one of the outer statement. -#}
        {% do errors.update({select: dqrun._spark_error('execute immediate ' ~ dqrun.literal(select))}) %}
    {% endfor %}
    {% set messages = [] %}
    {% for select in selects %}{% do messages.append(errors[select]) %}{% endfor %}
    {{ return(messages) }}
{% endmacro %}

{% macro spark__dq_has_transactions() %}{{ return(false) }}{% endmacro %}

{% macro spark__dq_pause() %}
    {% do dqrun._query("select reflect('java.lang.Thread', 'sleep', 300L) as slept") %}
{% endmacro %}

{#- A session remembers the files of each table that it has read, and so would miss what another has added since. -#}
{% macro spark__dq_refresh_ledger() %}
    {% for table in dqrun._spark_tables_like(dqrun._ledger().identifier ~ '*') %}
        {% do dqrun._execute('refresh table ' ~ table) %}
    {% endfor %}
{% endmacro %}

{#- The tables beside the ledger whose names match a pattern, in which * stands for any text. -#}
{% macro _spark_tables_like(pattern) %}
    {% set schema = dqrun._ledger().schema %}
    {% if not dqrun._query('show schemas like ' ~ dqrun.literal(schema)) %}{{ return([]) }}{% endif %}
    {% set tables = [] %}
    {% for row in dqrun._query('show tables in ' ~ schema ~ ' like ' ~ dqrun.literal(pattern)) %}
        {% do tables.append(dqrun._beside_ledger(row.tablename)) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}
