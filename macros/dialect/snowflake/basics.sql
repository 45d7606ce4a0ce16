{#- How Snowflake writes values, names and types. -#}

{% macro snowflake__dq_literals(values) %}
    {% set literals = [] %}
    {% for value in values %}
        {% do literals.append('null' if value is none
            else "'" ~ (value | string).replace('\\', '\\\\').replace("'", "''").replace('\x00', '\\x00') ~ "'") %}
    {% endfor %}
    {{ return(literals) }}
{% endmacro %}

{% macro snowflake__dq_literal_pattern() %}{{ return("[$][$].*?[$][$]|'(?:[^'\\\\]|\\\\.|'')*'") }}{% endmacro %}

{#- A plain name is stored in upper case, as it would be without quotes. dq_describe turns it back. -#}
{% macro snowflake__dq_identifiers(names) %}
    {% set folded = [] %}
    {% for name in names %}
        {% do folded.append(name.upper() if dqrun._fullmatch('[a-z_][a-z0-9_$]*', name) else name) %}
    {% endfor %}
    {{ return(dqrun.default__dq_identifiers(folded)) }}
{% endmacro %}

{#- What plain `timestamp` means is a setting of the session. -#}
{% macro snowflake__dq_types() %}
    {{ return({'text': 'text', 'integer': 'integer', 'double': 'double', 'timestamp': 'timestamp_ntz'}) }}
{% endmacro %}

{#- A column without decimals is described as an integer, so a feed's must be declared as one. -#}
{% macro snowflake__dq_type(type) %}
    {{ return('integer' if type.replace(' ', '').endswith(',0)') else dqrun.default__dq_type(type)) }}
{% endmacro %}

{#- Only the runner can catch an error. Under dbt, wrong SQL fails the statement that uses it. -#}
{% macro snowflake__dq_sql_errors(selects) %}
    {% set errors = [] %}
    {% for select in selects %}
        {% do errors.append(dq_refusal('explain ' ~ select) if dq_refusal is defined else none) %}
    {% endfor %}
    {{ return(errors) }}
{% endmacro %}

{#- Each change to a table's structure commits, and dbt-snowflake begins no transaction. -#}
{% macro snowflake__dq_has_transactions() %}{{ return(false) }}{% endmacro %}

{% macro snowflake__dq_pause() %}{% do dqrun._execute("call system$wait(300, 'MILLISECONDS')") %}{% endmacro %}

{% macro snowflake__dq_is_metered() %}{{ return(true) }}{% endmacro %}
