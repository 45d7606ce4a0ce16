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
    {% set sql %}
        select cast(attname as text) as name, format_type(atttypid, atttypmod) as type
        from pg_attribute
        join pg_class on pg_class.oid = attrelid
        join pg_namespace on pg_namespace.oid = relnamespace
        where nspname = {{ dqrun.literal(relation.schema) }} and relname = {{ dqrun.literal(relation.identifier) }}
            and attnum > 0 and not attisdropped
        order by attnum
    {% endset %}
    {{ return(dqrun._query(sql)) }}
{% endmacro %}

{% macro postgres__dq_by_code_point(sql) %}{{ return('(' ~ sql ~ ' collate "C")') }}{% endmacro %}

{% macro postgres__dq_matches(sql, pattern, ignore_case) %}
    {{ return('(' ~ sql ~ (' ~* ' if ignore_case else ' ~ ') ~ dqrun.literal('^(?:' ~ pattern ~ ')$') ~ ')') }}
{% endmacro %}

{% macro postgres__dq_hash_number(sql) %}
    {{ return("cast(cast('x' || substr(md5(" ~ sql ~ "), 1, 15) as bit(60)) as bigint)") }}
{% endmacro %}

{% macro postgres__dq_edit_distance(left, right) %}
    {% set find = "select cast(extnamespace::regnamespace as text) as name from pg_extension where extname = 'fuzzystrmatch'" %}
    {% if not dqrun._query(find) %}
        {% do dqrun._lock_ledger() %}
        {% do dqrun._execute('create extension if not exists fuzzystrmatch schema ' ~ dqrun._identifier(dqrun._ledger().schema)) %}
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
    {% set rows = dqrun._query('do ' ~ dqrun.literal(block) ~ "; select current_setting('dqrun.messages') as messages") %}
    {{ return(fromjson(rows[0].messages)) }}
{% endmacro %}
