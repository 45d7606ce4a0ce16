{#- Fills the history of a table's anomaly rules from the rows that it already has, and commits. `asked` has the
    arguments of dqrun.learn. Returns {rules, lines}: for each rule what was found, and all of that in words. -#}
{% macro _fill_history(data_source, name, tables, feeds, asked) %}
    {% set found = dqrun._existing_relation(name, feeds) %}
    {% set selected = dqrun._rules_to_fill(dqrun._check_batch(data_source, found, asked.date), found, tables, feeds) %}
    {% set cells = dqrun._using_check(selected.cells, 'anomaly') %}
    {% if not cells %}
        {% do dqrun._stop('Data source "' ~ data_source ~ '" has no active anomaly rule for ' ~ name
            ~ ', so there is nothing to learn. Add one first.') %}
    {% endif %}
    {% set filled = dqrun._fill_rules(cells, found, selected.batch, asked) %}
    {% if not filled.rules | selectattr('days') | list %}
        {% do dqrun._stop((['Nothing was learnt.'] + dqrun._printable_each(filled.lines[:-1])) | join('\n')) %}
    {% endif %}
    {{ return(filled) }}
{% endmacro %}

{#- {cells, batch}, as a batch of this table would choose them. A gate also has the rules of its tags and columns. -#}
{% macro _rules_to_fill(batch, found, tables, feeds) %}
    {% set gate = dqrun._settings_of(found.node) if found.node and found.node.config.get('materialized') == 'dq_gate'
        else none %}
    {% if not gate or not (batch.data_source.lower() in gate.sources or dqrun._is_shared_source(batch.data_source)) %}
        {{ return(dqrun._rules_for(batch, tables, feeds)) }}
    {% endif %}
    {% set assigned = dqrun._assignments(tables, gate.sources) %}
    {% set selected = dqrun._gate_rules(found.node, dict(gate, tests=false),
        dict(batch, kind='GATE', data_source=gate.data_source), assigned.cells, []) %}
    {% set chosen = dqrun._for_columns(selected.cells, found.columns) %}
    {% do dqrun._raise_faults(assigned.faults + selected.faults + chosen.faults) %}
    {{ return({'cells': chosen.cells, 'batch': selected.batch}) }}
{% endmacro %}

{#- `batch` is never recorded. It gives the processing date, and names the work table. -#}
{% macro _fill_rules(cells, found, batch, asked) %}
    {% set scope = dqrun._scope(batch, dqrun._rows_by_day(found, batch, asked), found.columns,
        {'date_sql': '_dq_day'}) %}
    {% set rules = dqrun._runnable_rules(cells, scope) %}
    {% set tried, ids, passes, now = [], [], {}, dqrun._now() %}
    {% for rule in rules
        if rule.test.series and not (asked.cumulative and rule.test.series.measure == 'distinct_count') %}
        {% set groups = dqrun._signature_of(rule.groups) %}
        {% do passes.update({groups: passes.get(groups, []) + [rule]}) if rule.test.series.id not in ids %}
        {% do ids.append(rule.test.series.id) %}
        {% do tried.append(rule) %}
    {% endfor %}
    {% for some in passes.values() %}{% do dqrun._fill_from_one_pass(some, scope, asked, now) %}{% endfor %}
    {% set filled = dqrun._what_was_filled(rules, scope.batch, now) %}
    {% do dqrun._commit() %}
    {{ return({'rules': filled, 'lines': dqrun._word_filled(filled, tried, asked)}) }}
{% endmacro %}

{#- The table's rows, each with the processing date that it would have had, as _dq_day and _dq_day_number. The days
    are a list, as warehouses differ in how they add to a date. -#}
{% macro _rows_by_day(found, batch, asked) %}
    {% for name, least in [('days', 1), ('lag_days', 0)]
        if not dqrun._fullmatch('[0-9]{1,4}', asked[name] | string) or asked[name] | int < least
            or asked[name] | int > 1000 %}
        {% do dqrun._stop(name ~ ' is "' ~ asked[name] ~ '". Give a whole number from ' ~ least ~ ' to 1000.') %}
    {% endfor %}
    {% if asked.cumulative is not boolean %}
        {% do dqrun._stop('cumulative is "' ~ asked.cumulative ~ '". Write true or false.') %}
    {% endif %}
    {% set column = dqrun._named_columns(found.columns, [asked.date_column | string], 'date_column')[0] %}
    {% if column.kind not in ('date', 'timestamp') %}
        {% do dqrun._stop('The column ' ~ column.name ~ ' is ' ~ column.type ~ '. Name a date or timestamp column.') %}
    {% endif %}
    {% set days, today = [], dqrun._day_number(batch.processing_date) %}
    {% for age in range(1, asked.days | int + 1) %}
        {% do days.append({
            '_dq_dated': batch.processing_date - modules.datetime.timedelta(age + asked.lag_days | int),
            '_dq_day': batch.processing_date - modules.datetime.timedelta(age), '_dq_day_number': today - age,
        }) %}
    {% endfor %}
    {% set dated = 'cast(' ~ column.value ~ ' as date)' %}
    {% set first, last = "date '" ~ days[-1]['_dq_dated'] ~ "'", "date '" ~ days[0]['_dq_dated'] ~ "'" %}
    {% set sql -%}
(
    select * from {{ dqrun._all_rows(found.relation) }} as _dq_table
    join ({{ dqrun._select_values({'_dq_dated': 'date', '_dq_day': 'date', '_dq_day_number': 'integer'}, days) }})
        as _dq_days on _dq_dated = {{ 'greatest(' ~ dated ~ ', ' ~ first ~ ')' if asked.cumulative else dated }}
    where {{ dated }} <= {{ last }}{{ ' and ' ~ dated ~ ' >= ' ~ first if not asked.cumulative }}
)
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}

{#- `rules` have the same groups. -#}
{% macro _fill_from_one_pass(rules, scope, asked, now) %}
    {% set table, groups = dqrun._work_table(scope.batch, 'findings'), rules[0].groups %}
    {% set measure -%}
select
    _dq_day_number as day_number, {{ dqrun._as_text(dqrun._signature_of(groups), 'text') }} as group_signature,
    {{ dqrun._label_of(groups) }} as group_label
    {%- for rule in rules %},
    {{ rule.comment }} {{ dqrun._series_aggregates(rule) }}
    {%- endfor %}
from {{ scope.rows }} as _dq_rows
group by {{ (['_dq_day_number'] + dqrun._group_terms(groups)) | join(', ') }}
    {%- endset %}
    {% do dqrun._create_table_as(table, measure, durable=false) %}

    {% set keep -%}
select
    {{ dqrun._as_type('null', 'text') }} as batch_id, rule_id, series, day_number, group_signature, group_label, amount,
    row_count, {{ dqrun._as_double('null') }} as usual_low, {{ dqrun._as_double('null') }} as usual_high, 0 as failed,
    {{ dqrun.literal(dqrun._process().user_name) }} as user_name, {{ dqrun._timestamp(now) }} as recorded_at
from (
    {%- for rule in rules %}
    {%- set daily = 'select day_number, group_signature, group_label, ' ~ rule.flag ~ ' as amount, '
        ~ rule.flag ~ '_size as row_count from ' ~ table ~ ' where ' ~ rule.flag ~ '_size > 0' %}
    select {{ rule.id }} as rule_id, '{{ rule.test.series.id }}' as series, of_rule.*
    from ({{ dqrun._running_totals(daily, rule, asked.days | int) if asked.cumulative else daily }}) as of_rule
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
) as measures
    {%- endset %}
    {% do dqrun._append_select('measure', keep) %}
    {% do dqrun._drop_table(table) %}
{% endmacro %}

{#- For every day, also one that added no row, the measure of all the days up to it. -#}
{% macro _running_totals(daily, rule, day_count) -%}
{% set today, days, measure = dqrun._day_number(rule.scope.processing_date), [], rule.test.series.measure -%}
{% for age in range(1, day_count + 1) %}{% do days.append([(today - age) | string]) %}{% endfor -%}
{% set total = 'sum(amount * row_count) / sum(row_count)' if measure in ('null_share', 'avg')
    else ('sum' if measure == 'row_count' else measure) ~ '(amount)' %}
        select
            up_to as day_number, group_signature, max(group_label) as group_label,
            case when count(amount) = count(*) then {{ total }} end as amount,
            cast(sum(row_count) as bigint) as row_count
        from ({{ daily }}) as daily
        cross join {{ dqrun._values(days, ['up_to'], 'each_day') }}
        where day_number <= up_to
        group by up_to, group_signature
{%- endmacro %}

{#- [{rule_id, rule_name, days, last_date, last_rows}] -#}
{% macro _what_was_filled(rules, batch, now) %}
    {% set sql %}
        select series, day_number, sum(row_count) as row_total from {{ dqrun._ledger('measure') }}
        where batch_id is null and recorded_at = {{ dqrun._timestamp(now) }}
        group by series, day_number
        order by day_number
    {% endset %}
    {% set found, today, filled = dqrun._query(sql), dqrun._day_number(batch.processing_date), [] %}
    {% for rule in rules %}
        {% set days = found | selectattr('series', 'eq', rule.test.series.id) | list if rule.test.series else [] %}
        {% set age = today - days[-1].day_number | int if days else 0 %}
        {% do filled.append({
            'rule_id': rule.id, 'rule_name': rule.rule_name, 'days': days | length,
            'last_date': (batch.processing_date - modules.datetime.timedelta(age)) | string if days else none,
            'last_rows': days[-1].row_total | string | int if days else none,
        }) %}
    {% endfor %}
    {{ return(filled) }}
{% endmacro %}

{#- A line for each rule, and last what was assumed. `tried` are the rules that could be measured. -#}
{% macro _word_filled(filled, tried, asked) %}
    {% set lines, least = [], dqrun._history_days().least %}
    {% for each in filled %}
        {% set found = 'distinct values cannot be added up over days, so it learns from its batches alone'
            if each.rule_id not in tried | map(attribute='id') | list
            else 'none of its rows is dated in the ' ~ asked.days ~ ' days before the processing date. '
                ~ 'Check the date column, the lag and its row_filter' if not each.days
            else dqrun._counted(each.days, 'day') ~ ', the last ' ~ each.last_date
                ~ ' from ' ~ dqrun._counted(each.last_rows, 'row')
                ~ ('. It judges once it has ' ~ least if each.days < least else '') %}
        {% do lines.append('Rule ' ~ each.rule_id ~ ' (' ~ each.rule_name ~ '): ' ~ found ~ '.') %}
    {% endfor %}
    {{ return(lines + ['A batch is taken to hold all the rows up to its day.' if asked.cumulative
        else "A batch is taken to hold one day's rows. If it is the whole table, learn again as cumulative."
    ]) }}
{% endmacro %}
