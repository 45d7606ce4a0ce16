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
    {{ return(context.get('dq_check_' ~ name) or dqrun.get('dq_check_' ~ name)) }}
{% endmacro %}

{% macro _describe_check(name) %}
    {% if not dqrun._check_macro(name) %}{{ return(none) }}{% endif %}
    {% set own = dqrun.get('_about_' ~ name) %}
    {% set about = dict({
        'kind': 'row', 'columns': 'one', 'takes': [], 'needs': [], 'sql_cells': [], 'nulls': 'PASS',
        'lists_findings': false, 'steps': ['POST_STAGE'], 'says': '{columns} must be {expected}',
    }, **(own() if own else {
        'columns': 'any', 'takes': ['check_value', 'min_value', 'max_value', 'group_by'],
        'says': '{columns} must pass the check ' ~ name ~ ' {expected}',
    })) %}
    {% do about.update(takes=about.needs + about.takes + (['row_filter', 'null_policy'] if about.kind == 'row' else [])) %}
    {{ return(about) }}
{% endmacro %}

{% macro _check_names() %}
    {% set names = [] %}
    {% for macro_name in dqrun if macro_name.startswith('dq_check_') %}{% do names.append(macro_name[9:]) %}{% endfor %}
    {{ return(names | sort) }}
{% endmacro %}
