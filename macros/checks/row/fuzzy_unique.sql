{% macro _about_fuzzy_unique() %}{{ return({'needs': ['max_value'], 'takes': ['group_by']}) }}{% endmacro %}

{% macro dq_check_fuzzy_unique(column, rule) %}
    {% set distance = dqrun._amount(rule, 'max_value', 'integer') %}
    {% if not distance %}{{ return('') }}{% endif %}
    {% do rule.update(expected='more than ' ~ distance.text ~ ' edits away from every earlier row') %}
    {% set text, block = rule.columns[0].text, dqrun._signature_of(rule.groups) %}
    {% set rows = dqrun._rows_in_scope(rule, column ~ ' is not null') %}

    {#- Every pair in a block is compared, and PostgreSQL measures no longer text. -#}
    {% set largest_block = var('dq_fuzzy_block_limit', 2000) | int %}
    {% do rule.guards.append({
        'cell': 'group_by',
        'sql': 'select 1 as found from (select ' ~ block ~ ' as block from ' ~ rows ~ ') as blocks group by block having count(*) > ' ~ largest_block,
        'message': 'a block has more than ' ~ largest_block ~ ' rows, the limit for comparing every pair. Add a column to group_by, or raise the var dq_fuzzy_block_limit.',
    }) %}
    {% do rule.guards.append({
        'cell': 'data_name',
        'sql': 'select 1 as found from ' ~ rows ~ ' and length(' ~ text ~ ') > 255',
        'message': 'a value is longer than 255 characters, the limit of fuzzy_unique. Leave such rows out with row_filter.',
    }) %}

    {% set firsts -%}
(select block, word, min(place) as place from (
    select {{ block }} as block, {{ text }} as word, row_number() over ({{ 'partition by ' ~ block if rule.groups }} order by {{ dqrun._row_order(rule) }}) as place
    from {{ rows }}
) as placed group by block, word)
    {%- endset %}
    {% set near -%}
(
    with firsts as {{ firsts }}
    select distinct later.block as {{ rule.flag }}_block, later.word as {{ rule.flag }}_word
    from firsts as later
    join firsts as earlier on earlier.block = later.block and earlier.place < later.place
    where case when abs(length(earlier.word) - length(later.word)) <= {{ distance.sql }}
        then {{ 'levenshtein(earlier.word, later.word)' if rule.scope.offline else dqrun._edit_distance('earlier.word', 'later.word') }} <= {{ distance.sql }} end
)
    {%- endset %}
    {% do dqrun._join_lookup(rule, near, 'near', rule.flag ~ '_block = ' ~ block ~ ' and ' ~ rule.flag ~ '_word = ' ~ text) %}
    {{ return(rule.flag ~ '_word is null and ' ~ dqrun._is_first_copy(rule, ([block] if rule.groups else []) + [text])) }}
{% endmacro %}
