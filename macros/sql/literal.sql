{% macro literal(text) %}{{ return(dqrun._literals([text])[0]) }}{% endmacro %}
