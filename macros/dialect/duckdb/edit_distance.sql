{#- Before DuckDB 2, levenshtein counts bytes. There the characters of a pair are swapped for ones of a single byte,
    which is exact for up to 127 different characters. -#}
{% macro duckdb__dq_edit_distance(left, right) %}
    {% set both = left ~ ' || ' ~ right %}
    {% set swap = ", array_to_string(list_sort(list_distinct(string_split(" ~ both ~ ", ''))), ''), "
        ~ "array_to_string([chr(code::integer) for code in range(1, 511)], ''))" %}
    {{ return("case when levenshtein(chr(228), 'a') = 1 or strlen(" ~ both ~ ') = length(' ~ both ~ ') '
        ~ 'then levenshtein(' ~ left ~ ', ' ~ right ~ ') '
        ~ 'else levenshtein(translate(' ~ left ~ swap ~ ', translate(' ~ right ~ swap ~ ') end') }}
{% endmacro %}
