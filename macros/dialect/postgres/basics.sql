{% macro postgres__dq_literals(values) %}
    {#- E'…' reads the same whatever standard_conforming_strings says. -#}
    {% set literals = [] %}
    {% for value in values %}
        {% set text = (value | string).replace("'", "''") %}
        {% do literals.append(
            'null' if value is none else "E'" ~ text.replace('\\', '\\\\') ~ "'" if '\\' in text else "'" ~ text ~ "'"
        ) %}
    {% endfor %}
    {{ return(literals) }}
{% endmacro %}

{% macro postgres__dq_describe(relation) %}
    {#- A domain may be over another domain, so each column's type is followed down to one that is none. -#}
    {% set sql %}
        with recursive layers as (
            select attnum, attname, attcollation, format_type(atttypid, atttypmod) as type, atttypid, atttypmod
            from pg_attribute
            join pg_class on pg_class.oid = attrelid
            join pg_namespace on pg_namespace.oid = relnamespace
            where nspname = {{ dqrun.literal(relation.schema) }} and relname = {{ dqrun.literal(relation.identifier) }}
                and attnum > 0 and not attisdropped
            union all
            select attnum, attname, attcollation, type, typbasetype, typtypmod
            from layers join pg_type on pg_type.oid = atttypid and typtype = 'd'
        )
        select
            cast(attname as text) as name, type,
            case typname when 'money' then 'numeric' when 'citext' then 'text' else format_type(atttypid, atttypmod) end
                as base,
            attcollation not in (0, cast('"default"' as regcollation)) as is_collated,
            typcategory not in ('B', 'D', 'N', 'S') as may_have_no_order
        from layers join pg_type on pg_type.oid = atttypid and typtype <> 'd'
        order by attnum
    {% endset %}
    {% set described = dqrun._query(sql) %}
    {#- Whether an array or a record can be sorted depends on all that is in it, so the server is asked to try. -#}
    {% set types = described | selectattr('may_have_no_order') | map(attribute='base') | list %}
    {% set sorts = [] %}
    {% for type in types %}{% do sorts.append('select cast(null as ' ~ type ~ ') order by 1') %}{% endfor %}
    {% set errors = dqrun._sql_errors(sorts) if sorts else [] %}
    {% set columns = [] %}
    {% for column in described %}
        {% do columns.append(dict(column, has_no_order=column.base in types and errors[types.index(column.base)])) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{#- A database's own collation tells all different text apart. Under "C", lower() would know only ASCII. -#}
{% macro postgres__dq_without_collation(sql) %}{{ return('(' ~ sql ~ ' collate "default")') }}{% endmacro %}

{% macro postgres__dq_by_code_point(sql) %}{{ return('(' ~ sql ~ ' collate "C")') }}{% endmacro %}

{% macro postgres__dq_matches(sql, pattern, ignore_case) %}
    {{ return('(' ~ sql ~ (' ~* ' if ignore_case else ' ~ ') ~ dqrun.literal('^(?:' ~ pattern ~ ')$') ~ ')') }}
{% endmacro %}

{% macro postgres__dq_hash_number(sql) %}
    {{ return("cast(cast('x' || substr(md5(" ~ sql ~ "), 1, 15) as bit(60)) as bigint)") }}
{% endmacro %}

{% macro postgres__dq_edit_distance(left, right) %}
    {% set find = "select cast(extnamespace::regnamespace as text) as name from pg_extension "
        ~ "where extname = 'fuzzystrmatch'" %}
    {% if not dqrun._query(find) %}
        {% do dqrun._lock_ledger() %}
        {% do dqrun._execute('create extension if not exists fuzzystrmatch schema '
            ~ dqrun._identifier(dqrun._ledger().schema)) %}
    {% endif %}
    {{ return(dqrun._query(find)[0].name ~ '.levenshtein(' ~ left ~ ', ' ~ right ~ ')') }}
{% endmacro %}

{% macro postgres__dq_sql_errors(selects) %}
    {% set block %}
        declare
            probe text;
            messages text[] := array[]::text[];
        begin
            foreach probe in array array[{{ dqrun._literals(selects) | join(', ') }}] loop
                begin
                    execute probe;
                    messages := array_append(messages, null);
                exception when others then
                    messages := array_append(messages, sqlerrm);
                end;
            end loop;
            perform set_config('dqrun.messages', cast(to_json(messages) as text), true);
        end
    {% endset %}
    {% set rows = dqrun._query('do ' ~ dqrun.literal(block)
        ~ "; select current_setting('dqrun.messages') as messages") %}
    {{ return(fromjson(rows[0].messages)) }}
{% endmacro %}
