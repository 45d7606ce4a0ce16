{#- re.fullmatch, which in dbt 2 neither backtracks to reach the end nor gives groups. -#}
{% macro _fullmatch(pattern, text) %}
    {{ return(modules.re.match('(?:' ~ pattern ~ ')(?![\\s\\S])', text)) }}
{% endmacro %}

{% macro _counted(count, noun) %}{{ return(count ~ ' ' ~ noun ~ ('' if count == 1 else 's')) }}{% endmacro %}

{#- As dbt 1 writes JSON. dbt 2 leaves what is not ASCII as it is. -#}
{% macro _ascii_json(value) %}
    {% set json = namespace(text=tojson(value)) %}
    {% for character in modules.re.findall('[^ -~]', json.text) | unique(case_sensitive=true) %}
        {% set json.text = json.text.replace(character, dqrun._json_escape(character)) %}
    {% endfor %}
    {{ return(json.text) }}
{% endmacro %}

{#- Jinja has no ord(), so the code point is worked out from the character's UTF-8 bytes. -#}
{% macro _json_escape(character) %}
    {% set bytes = (character | urlencode).split('%')[1:] %}
    {% set code = namespace(point=bytes[0] | int(base=16) % [128, 32, 16, 8][bytes | length - 1]) %}
    {% for byte in bytes[1:] %}{% set code.point = code.point * 64 + byte | int(base=16) % 64 %}{% endfor %}
    {% set units = [code.point] if code.point < 65536 else [55232 + code.point // 1024, 56320 + code.point % 1024] %}
    {% set escaped -%}
        {% for unit in units -%}
            \u{% for place in (4096, 256, 16, 1) %}{{ '0123456789abcdef'[unit // place % 16] }}{% endfor %}
        {%- endfor %}
    {%- endset %}
    {{ return(escaped) }}
{% endmacro %}
