{#- re.fullmatch, which in dbt 2 neither backtracks to reach the end nor gives groups. -#}
{% macro _fullmatch(pattern, text) %}
    {{ return(modules.re.match('(?:' ~ pattern ~ ')(?![\\s\\S])', text)) }}
{% endmacro %}
