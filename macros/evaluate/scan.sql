{#- The one scan for all row rules: each row with a flag per rule, 1 if it fails, 0 if it passes, NULL out of scope.
    A rule's `outcome` is the SQL that reads its flag from there. -#}
{% macro _flagged_rows(rules, scope) %}
    {% set sql = dqrun._select_flags(rules, scope) %}
    {{ return('select * from (\n' ~ sql ~ '\n) as _dq_compared where _dq_peer = 0'
        if scope.get('with_peers') else sql) }}
{% endmacro %}

{% macro _select_flags(rules, scope) -%}
select
    _dq_rows.*
    {%- if rules[0].is_packed %},
    {{ dqrun._packed(rules) }} as _dq_flags
    {%- else %}
    {%- for rule in rules %},
    {{ rule.comment }} {{ dqrun._flag(rule) }} as {{ rule.flag }}
    {%- endfor %}
    {%- endif %}
from {{ dqrun._rows_to_compare(scope) }} as _dq_rows
{%- for rule in rules %}{% for join in rule.joins %}
left join {{ rule.comment }} {{ join }}
{%- endfor %}{% endfor %}
{#- Keeps the planner from copying the packed flags, whole, into each place that reads one. #}
{{- '\noffset 0' if rules[0].is_packed }}
{%- endmacro %}

{% macro _flag(rule) %}
    {% set cases = ['when not coalesce(' ~ rule.filter ~ ', false) then null'] if rule.filter else [] %}
    {% set condition, when_null = rule.test.condition, 1 if rule.null_policy == 'FAIL' else 0 %}
    {% if rule.about.null_means == 'unknown' %}
        {% do cases.append('when coalesce(' ~ condition ~ ', ' ~ ('false' if when_null else 'true') ~ ') then 0') %}
    {% else %}
        {% do cases.append('when ' ~ dqrun._has_null(rule) ~ ' then ' ~ when_null) if rule.columns %}
        {% do cases.append('when ' ~ condition ~ ' then 0') %}
    {% endif %}
    {{ return('case ' ~ cases | join(' ') ~ ' else 1 end') }}
{% endmacro %}

{#- The condition for the rows that a rule's null_policy is about. -#}
{% macro _has_null(rule) %}
    {% set joiner = ' is null and ' if rule.about.null_means == 'all' else ' is null or ' %}
    {{ return(rule.columns | map(attribute='sql') | join(joiner) ~ ' is null') }}
{% endmacro %}

{#- A join or a window needs all the rows. -#}
{% macro _is_of_one_row(rule) %}
    {{ return(not rule.joins and not modules.re.search('(?i)\\bover\\b', rule.test.condition)) }}
{% endmacro %}

{#- One call, not a chain of ORs, which is as deep as it is long and overflows a planner at hundreds of rules.
    On some warehouses one NULL makes the greatest NULL, and a function takes no more than 127 arguments. -#}
{% macro _any_failed(rules) %}
    {% set flags = [] %}
    {% for rule in rules %}
        {% do flags.append('coalesce(' ~ rule.outcome ~ ', 0)' if rule.filter else rule.outcome) %}
    {% endfor %}
    {% set calls = [] %}
    {% for some in flags | batch(120) %}{% do calls.append('greatest(0, ' ~ some | join(', ') ~ ')') %}{% endfor %}
    {{ return(calls | join(' + ') ~ ' > 0' if rules else 'false') }}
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

{% macro _measure_rows(rules, scope, totals) %}
    {% if not rules %}{{ return([]) }}{% endif %}
    {#- Large enough for a few more statements to pay. -#}
    {% set is_large = totals.row_count >= [10 * dqrun._result_cap(), 10000000] | min %}
    {% set may_skip_scan = is_large and not dqrun._dropping(rules, scope.batch) and not rules[0].is_packed %}
    {% set in_place = dqrun._read_in_place(rules, scope) if may_skip_scan else [] %}
    {% set scanned = rules | rejectattr('id', 'in', in_place) | list %}
    {% set unscanned, in_scope = rules | selectattr('id', 'in', in_place) | list, {} %}
    {% for rule in rules %}
        {% do in_scope.update({rule.id: totals.in_filter.get(rule.filter, totals.row_count)}) %}
    {% endfor %}
    {% do dqrun._scan(scanned, scope, dqrun._stores_lookups(is_large), is_large) if scanned %}
    {{ return((dqrun._count_and_judge(scanned, scope, in_scope).rules if scanned else [])
        + (dqrun._count_and_judge(unscanned, scope, in_scope, in_place=true).rules if unscanned else [])) }}
{% endmacro %}

{#- Keeps the rows that fail any rule. Counts, stored results and quarantine all come from that small table.
    Every row is kept when rows are dropped: what is published and what is quarantined are then two parts of one table,
    so no row can be lost between them. -#}
{% macro _scan(given, scope, stores_lookups, is_large=false) %}
    {% set rules, lookups = [], [] %}
    {% for rule in given %}
        {% if stores_lookups and rule.test.lookup %}
            {% set table = dqrun._work_table(scope.batch, 'lookup_' ~ loop.index) %}
            {% do dqrun._create_table_as(table, rule.test.lookup, durable=false) %}
            {% do dqrun._analyze(table) %}
            {% do lookups.append(table) %}
            {% set rule = dict(rule, joins=rule.joins | map('replace', rule.test.lookup, table | string) | list) %}
        {% endif %}
        {% do rules.append(rule) %}
    {% endfor %}
    {% set dropping = dqrun._dropping(rules, scope.batch) %}
    {% set keeps_all = dropping or dqrun._storing_passes(rules) %}
    {% set sifts = is_large and not keeps_all and not rules[0].is_packed and not scope.get('with_peers')
        and dqrun._sifts_rows() %}
    {% set sql -%}
with flagged as (
{{ dqrun._sifted_rows(rules, scope) if sifts else dqrun._flagged_rows(rules, scope) }}
)
select *
{%- if dropping %},
    case when {{ dqrun._any_failed(dropping) }} then substr(
        {#- PostgreSQL allows a function 100 arguments, and Trino's concat needs two. #}
        {%- for some in rules | batch(50) %}
        concat('',
            {%- for rule in some %}
            case when {{ rule.outcome }} = 1 then '|{{ rule.id }}' else '' end{{ ',' if not loop.last }}
            {%- endfor %}
        ){{ ' ||' if not loop.last }}
        {%- endfor %}, 2
    ) end as _dq_failed_rules
{%- endif %}
from flagged
{{ 'where ' ~ dqrun._any_failed(rules) if not keeps_all }}
    {%- endset %}
    {% do dqrun._create_scan_table(dqrun._work_table(scope.batch, 'flagged'), sql, durable=dropping | length > 0) %}
    {% for table in lookups %}{% do dqrun._drop_table(table) %}{% endfor %}
{% endmacro %}

{#- The from clause of rows that have the flags of `rules`, among them all that fail or are to be stored. -#}
{% macro _rows_with_flags(rules, scope, in_place=false) %}
    {{ return('(\n' ~ dqrun._flagged_rows(rules, scope) ~ '\n) as _dq_flagged' if in_place
        else dqrun._work_table(scope.batch, 'flagged') | string) }}
{% endmacro %}
