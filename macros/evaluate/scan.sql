{#- The one scan for all row rules: each row with a flag per rule, 1 if it fails, 0 if it passes, NULL out of scope.
    A rule's `outcome` is the SQL that reads its flag from there. -#}
{% macro _flagged_rows(rules, scope) -%}
select
    _dq_rows.*
    {%- if rules[0].is_packed %},
    {{ dqrun._packed(rules) }} as _dq_flags
    {%- else %}
    {%- for rule in rules %},
    {{ dqrun._flag(rule) }} as {{ rule.flag }}
    {%- endfor %}
    {%- endif %}
from {{ scope.rows }} as _dq_rows
{%- for rule in rules %}{% for join in rule.joins %}
left join {{ join }}
{%- endfor %}{% endfor %}
{#- Keeps the planner from copying the packed flags, whole, into each place that reads one. #}
{{- '\noffset 0' if rules[0].is_packed }}
{%- endmacro %}

{% macro _flag(rule) %}
    {% set cases = ['when ' ~ rule.filter ~ ' is not true then null'] if rule.filter else [] %}
    {% set when_null = 1 if rule.null_policy == 'FAIL' else 0 %}
    {% if rule.about.get('null_is_unknown') %}
        {% do cases.append('when coalesce(' ~ rule.test ~ ', ' ~ ('false' if when_null else 'true') ~ ') then 0') %}
    {% else %}
        {% if rule.columns %}
            {% set joiner = ' is null and ' if rule.about.get('null_needs_all') else ' is null or ' %}
            {% do cases.append('when ' ~ rule.columns | map(attribute='sql') | join(joiner) ~ ' is null then ' ~ when_null) %}
        {% endif %}
        {% do cases.append('when ' ~ rule.test ~ ' then 0') %}
    {% endif %}
    {{ return('case ' ~ cases | join(' ') ~ ' else 1 end') }}
{% endmacro %}

{#- One call, not a chain of ORs, which is as deep as it is long and overflows a planner at hundreds of rules.
    On some warehouses one NULL makes the greatest NULL. -#}
{% macro _any_failed(rules) %}
    {% set flags = [] %}
    {% for rule in rules %}
        {% do flags.append('coalesce(' ~ rule.outcome ~ ', 0)' if rule.filter else rule.outcome) %}
    {% endfor %}
    {{ return('greatest(0, ' ~ flags | join(', ') ~ ') = 1' if rules else 'false') }}
{% endmacro %}

{#- A checked table may have a column that is named like a flag. -#}
{% macro _flag_prefix(scope) %}
    {% set alike = [] %}
    {% for column in scope.columns or [] if column.name.lower().startswith('_dq_rule_') %}
        {% do alike.append(column.name) %}
    {% endfor %}
    {{ return('_dq_' ~ local_md5(alike | join)[:8] ~ '_' if alike else '_dq_rule_') }}
{% endmacro %}

{% macro _storing_passes(rules) %}
    {{ return(rules | selectattr('rule_level_code', 'eq', 'COLUMN') | rejectattr('write', 'eq', 'F') | list) }}
{% endmacro %}

{% macro _dropping(rules, batch) %}
    {{ return([] if batch.kind == 'CHECK' else rules | selectattr('rule_type_code', 'eq', 'DROP') | list) }}
{% endmacro %}

{#- Keeps the rows that fail any rule. Counts, stored results and quarantine all come from that small table.
    Every row is kept when rows are dropped: what is published and what is quarantined are then two parts of one table,
    so no row can be lost between them. -#}
{% macro _scan(rules, scope) %}
    {% set dropping = dqrun._dropping(rules, scope.batch) %}
    {% if not dropping and not rules[0].is_packed %}{% do dqrun._mark_read_in_place(rules, scope) %}{% endif %}
    {% set rules = rules | rejectattr('is_read_in_place') | list %}
    {% if not rules %}{{ return(none) }}{% endif %}
    {% set lookups = [] %}
    {% set rules = dqrun._with_lookups_stored(rules, scope, lookups) if dqrun._stores_lookups(dqrun._is_large(scope)) else rules %}
    {% set stores_passes = dqrun._storing_passes(rules) %}
    {% set sql -%}
with flagged as (
{{ dqrun._flagged_rows(rules, scope) }}
)
select *
{%- if dropping %},
    case when {{ dqrun._any_failed(dropping) }} then substr(
        {#- PostgreSQL allows a function 100 arguments. #}
        {%- for some in rules | batch(50) %}
        concat({% for rule in some %}case when {{ rule.outcome }} = 1 then '|{{ rule.id }}' else '' end{{ ', ' if not loop.last }}{% endfor %}){{ ' ||' if not loop.last }}
        {%- endfor %}, 2
    ) end as _dq_failed_rules
{%- endif %}
from flagged
{{ 'where ' ~ dqrun._any_failed(rules) if not dropping and not stores_passes }}
    {%- endset %}
    {% do dqrun._create_scan_table(dqrun._work_table(scope.batch, 'flagged'), sql, durable=dropping | length > 0) %}
    {% for table in lookups %}{% do dqrun._drop_table(table) %}{% endfor %}
{% endmacro %}

{#- Large enough for a few more statements to pay. -#}
{% macro _is_large(scope) %}{{ return(scope.row_count >= [10 * dqrun._result_cap(), 10000000] | min) }}{% endmacro %}

{#- Has the scan join a select, in parentheses, that takes a pass over a table and usually gives few rows. -#}
{% macro _join_lookup(rule, select, alias, condition) %}
    {% do rule.update(lookup=select) %}
    {% do rule.joins.append(select ~ ' as ' ~ alias ~ '_' ~ rule.id ~ ' on ' ~ condition) %}
{% endmacro %}

{#- The rules, with each lookup replaced by a table of its rows. The tables are added to `created`. -#}
{% macro _with_lookups_stored(rules, scope, created) %}
    {% set rejoined = [] %}
    {% for rule in rules %}
        {% if rule.get('lookup') %}
            {% set table = dqrun._work_table(scope.batch, 'lookup_' ~ loop.index) %}
            {% do dqrun._create_table_as(table, rule.lookup, durable=false) %}
            {% do dqrun._analyze(table) %}
            {% do created.append(table) %}
            {% set rule = dict(rule, joins=rule.joins | map('replace', rule.lookup, table | string) | list) %}
        {% endif %}
        {% do rejoined.append(rule) %}
    {% endfor %}
    {{ return(rejoined) }}
{% endmacro %}

{#- The from clause of rows that have the flags of `rules`, among them all that fail or are to be stored. -#}
{% macro _rows_with_flags(rules, scope) %}
    {{ return('(\n' ~ dqrun._flagged_rows(rules, scope) ~ '\n) as flagged' if rules[0].get('is_read_in_place')
        else dqrun._work_table(scope.batch, 'flagged') | string) }}
{% endmacro %}

{#- Sets fail_count on each rule. -#}
{% macro _count_failures(rules, scope) %}
    {% for some in (rules | rejectattr('is_read_in_place') | list, rules | selectattr('is_read_in_place') | list) if some %}
        {% do dqrun._count_flags(some, scope) %}
    {% endfor %}
{% endmacro %}

{% macro _count_flags(rules, scope) %}
    {% set counts = [] %}
    {% for rule in rules %}{% do counts.append('coalesce(sum(' ~ rule.outcome ~ '), 0) as ' ~ rule.flag) %}{% endfor %}
    {% set row = dqrun._query('select ' ~ counts | join(',\n') ~ ' from ' ~ dqrun._rows_with_flags(rules, scope))[0] %}
    {% for rule in rules %}{% do rule.update(fail_count=row[rule.flag] | int) %}{% endfor %}
{% endmacro %}
