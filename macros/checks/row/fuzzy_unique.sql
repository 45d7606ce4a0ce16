{% macro dq_check_fuzzy_unique(column, rule) %}
    {% set distance = dqrun._amount(rule, 'integer') %}
    {% set text, block, name = rule.columns[0].text, dqrun._signature_of(rule.groups), rule.flag %}
    {% set rows = dqrun._rows_in_scope(rule, column ~ ' is not null') %}
    {% set edits = 'levenshtein(earlier.word, later.word)' if rule.scope.offline
        else dqrun._edit_distance('earlier.word', 'later.word') %}
    {% set near -%}
(
    with firsts as (select block, word, min(place) as place from (
        select {{ block }} as block, {{ text }} as word,
            row_number() over ({{ 'partition by ' ~ block if rule.groups }}
                order by {{ dqrun._row_order(rule) }}) as place
        from {{ rows }}
    ) as placed group by block, word)
    select distinct later.block as {{ name }}_block, later.word as {{ name }}_word
    from firsts as later
    join firsts as earlier on earlier.block = later.block and earlier.place < later.place
    where case when abs(length(earlier.word) - length(later.word)) <= {{ distance.sql }}
        then {{ edits }} <= {{ distance.sql }} end
)
    {%- endset %}

    {#- Every pair in a block is compared, and PostgreSQL measures no longer text. -#}
    {% set most = var('dq_fuzzy_block_limit', 2000) | int %}
    {% set limits = [
        ('group_by', 'select 1 as found from (select ' ~ block ~ ' as block from ' ~ rows
            ~ ') as blocks group by block having count(*) > ' ~ most,
            'a block has more than ' ~ most ~ ' rows, the limit for comparing every pair. '
            ~ 'Add a column to group_by, or raise the var dq_fuzzy_block_limit.'),
        ('data_name', 'select 1 as found from ' ~ rows ~ ' and length(' ~ text ~ ') > 255',
            'a value is longer than 255 characters, the limit of fuzzy_unique. Leave such rows out with row_filter.'),
    ] %}
    {{ return(dqrun._test(
        rule, 'more than ' ~ distance.text ~ ' edits away from every earlier row',
        name ~ '_word is null and ' ~ dqrun._is_first_copy(rule, ([block] if rule.groups else []) + [text]),
        joins=[near ~ ' as near_' ~ rule.id ~ ' on ' ~ name ~ '_block = ' ~ block ~ ' and ' ~ name ~ '_word = ' ~ text],
        lookup=near, limits=limits, errors=distance.errors
    )) }}
{% endmacro %}
