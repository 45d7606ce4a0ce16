{#- How checks are found. A check is dq_check_<name>(column, rule), in the user's project or in macros/checks/, where
    _about_<name>() beside it says what it takes:

    kind             row, table or file
    columns          what data_name holds: one, several, any (none or more), or label
    takes, needs     the cells that it accepts, and those that it cannot do without
    sql_cells        the cells that hold trusted SQL
    nulls            the default null_policy; none where the check itself decides what a NULL does
    lists_findings   whether a table check has rows to store at COLUMN level
    says             the rule in words, with {columns} and {expected} -#}

{% macro _check_macro(name) %}
    {% set macro_name = 'dq_check_' ~ name %}
    {#- dbt 2's context claims to have every name. -#}
    {% if context[macro_name] is defined and dqrun._fullmatch('[a-z0-9_]+', name)
        and render('{{ 1 if ' ~ macro_name ~ ' is defined else 0 }}') | int %}
        {{ return(context[macro_name]) }}
    {% endif %}
    {{ return(dqrun[macro_name] if dqrun[macro_name] is defined else none) }}
{% endmacro %}

{% macro _describe_check(name) %}
    {% if dqrun._check_macro(name) is none %}{{ return(none) }}{% endif %}
    {% set about = dict({
        'kind': 'row', 'columns': 'one', 'takes': [], 'needs': [], 'sql_cells': [], 'nulls': 'PASS',
        'lists_findings': false, 'steps': ['POST_STAGE'], 'says': '{columns} must be {expected}',
    }, **(dqrun['_about_' ~ name]() if dqrun['_about_' ~ name] is defined else {
        'columns': 'any', 'takes': ['check_value', 'min_value', 'max_value', 'group_by'],
        'says': '{columns} must pass the check ' ~ name ~ ' {expected}',
    })) %}
    {% do about.update(takes=about.needs + about.takes + (['row_filter', 'null_policy'] if about.kind == 'row' else [])) %}
    {{ return(about) }}
{% endmacro %}

{% macro _check_names() %}
    {{ return('
        aggregate any_present avg between distinct_count expression file_name format freshness fuzzy_unique
        groups_present has_columns in_set is_date is_type layout length matches max min new_file not_blank not_in_set
        not_null references robust_zscore row_count row_count_anomaly row_count_change same_as script stddev
        strictly_between sum unique zscore
    '.split()) }}
{% endmacro %}
