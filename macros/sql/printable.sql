{#- Users' text in dbt's log stays text: it moves no cursor, starts no line, and can always be written. -#}

{% macro _printable(text) %}
    {% set controls = '[\\x00-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069]' %}
    {% set unsafe = '[^ -~]' if dqrun._is_dbt_1() and dqrun._log_lacks_unicode() else controls %}
    {% set shown = namespace(text=text | string) %}
    {% for character in modules.re.findall(unsafe, shown.text) | unique(case_sensitive=true) %}
        {% set shown.text = shown.text.replace(character, dqrun._escaped(character)) %}
    {% endfor %}
    {{ return(shown.text) }}
{% endmacro %}

{% macro _escaped(character) %}
    {% set escaped = tojson(character)[1:-1] %}
    {#- dbt 2's tojson leaves all beyond ASCII as it is. -#}
    {{ return(dqrun._json_escape(character) if escaped == character else escaped) }}
{% endmacro %}

{% macro _printable_each(lines) %}
    {% set shown = [] %}
    {% for line in lines %}{% do shown.append(dqrun._printable(line)) %}{% endfor %}
    {{ return(shown) }}
{% endmacro %}

{#- For a whole message, whose line breaks are dqrun's own. -#}
{% macro _printable_lines(message) %}
    {{ return(dqrun._printable_each((message | string).split('\n')) | join('\n')) }}
{% endmacro %}

{#- dbt 1 drops a whole message that its output cannot encode. A macro cannot ask the stream, so this goes by what
    Python does. On Windows a console takes Unicode but a pipe does not, and the two cannot be told apart. -#}
{% macro _log_lacks_unicode() %}
    {% set encoding = env_var('PYTHONIOENCODING', '') %}
    {% set utf8_mode = env_var('PYTHONUTF8', '') %}
    {% set locale = env_var('LC_ALL', '') or env_var('LC_CTYPE', '') or env_var('LANG', '') %}
    {% if encoding %}{{ return('utf' not in encoding | lower) }}{% endif %}
    {% if utf8_mode == '1' %}{{ return(false) }}{% endif %}
    {% if env_var('OS', '') == 'Windows_NT' %}{{ return(true) }}{% endif %}
    {{ return(utf8_mode == '0' if locale in ('', 'C', 'POSIX') else '.' in locale and 'utf' not in locale | lower) }}
{% endmacro %}
