{#- Table and file checks. Their `test` is one of:

    {actual, kind, passes}  an aggregate, and the condition on `_dq_actual` that it must meet
    {findings}              a select of row_identifier, data_value and failed (0 or 1), such as a row per group;
                            with `as_one` they count as a single pass or failure
    {counts}                a select of one row: pass_count, fail_count and actual_value -#}

{#- One pass gives the row count, the rows in each filter, and every aggregate that has no groups. -#}
{% macro _measure_totals(rules, scope) %}
    {% set row_rules = rules | selectattr('about.kind', 'eq', 'row') | list %}
    {% set filters = row_rules | map(attribute='filter') | select | unique(case_sensitive=true) | list %}
    {% set aggregated = rules | rejectattr('about.kind', 'eq', 'row') | selectattr('test.actual') | list %}
    {% set sql -%}
with totals as (
    select
        count(*) as row_count
        {%- for filter in filters %},
        count(case when {{ filter }} then 1 end) as in_filter_{{ loop.index0 }}
        {%- endfor %}
        {%- for rule in aggregated %},
        {{ rule.test.actual }} as {{ rule.flag }}, {{ dqrun._no_forbidden_null(rule) }} as {{ rule.flag }}_complete
        {%- endfor %}
    from {{ scope.rows }} as _dq_rows
)
select
    row_count
    {%- for filter in filters %}, in_filter_{{ loop.index0 }}{% endfor %}
    {%- for rule in aggregated %},
    {{ dqrun._actual_text(rule.test, rule.flag) }} as {{ rule.flag }},
    case when {{ rule.flag }}_complete and {{ dqrun._passes(rule.test, rule.flag) }} then 0 else 1 end as {{ rule.flag }}_failed
    {%- endfor %}
from totals
    {%- endset %}
    {% set totals = dqrun._query(sql)[0] %}
    {% do scope.update(row_count=totals.row_count | int) %}
    {% for rule in row_rules %}
        {% do rule.update(rows_in_scope=totals['in_filter_' ~ filters.index(rule.filter) if rule.filter else 'row_count'] | int) %}
    {% endfor %}
    {% for rule in aggregated %}
        {% set failed = totals[rule.flag ~ '_failed'] | int %}
        {% do rule.update(pass_count=1 - failed, fail_count=failed, actual_value=totals[rule.flag]) %}
    {% endfor %}
{% endmacro %}

{% macro _passes(test, actual) %}{{ return(test.passes.replace('_dq_actual', actual)) }}{% endmacro %}

{% macro _actual_text(test, actual) %}
    {% set text = dqrun._as_text(actual, test.kind) %}
    {{ return(dqrun._without_trailing_zeros(text) if test.get('trim_zeros') else text) }}
{% endmacro %}

{% macro _no_forbidden_null(rule) %}
    {% if rule.null_policy != 'FAIL' or not rule.columns %}{{ return('true') }}{% endif %}
    {% set any_null = rule.columns | map(attribute='sql') | join(' is null or ') ~ ' is null' %}
    {{ return('count(' ~ dqrun._if_in_scope(rule, 'case when ' ~ any_null ~ ' then 1 end') ~ ') = 0') }}
{% endmacro %}

{#- A value that is NULL outside the rule's filter, so that aggregates with different filters share a pass. -#}
{% macro _if_in_scope(rule, sql) %}
    {{ return('case when ' ~ rule.filter ~ ' then ' ~ sql ~ ' end' if rule.filter else sql) }}
{% endmacro %}

{% macro _about_aggregates(says, columns='one') %}
    {{ return({
        'kind': 'table', 'columns': columns, 'says': says,
        'takes': ['check_value', 'min_value', 'max_value', 'group_by', 'row_filter'] + ([] if columns == 'label' else ['null_policy']),
    }) }}
{% endmacro %}

{#- The test of a check that compares an aggregate with an exact value or bounds. -#}
{% macro _compare_aggregate(rule, actual, kind, trim_zeros=false) %}
    {% set test = {'actual': actual, 'kind': kind, 'trim_zeros': trim_zeros, 'passes': dqrun._exactly_or_within(rule, '_dq_actual', kind)} %}
    {{ return(dqrun._per_group(rule, test) if rule.groups else test) }}
{% endmacro %}

{% macro _per_group(rule, test) %}
    {% set sql -%}
select row_identifier, {{ dqrun._actual_text(test, 'actual') }} as data_value,
    case when is_complete and {{ dqrun._passes(test, 'actual') }} then 0 else 1 end as failed
from (
    select {{ dqrun._label_of(rule.groups) }} as row_identifier, count(*) as row_count, {{ test.actual }} as actual, {{ dqrun._no_forbidden_null(rule) }} as is_complete
    from {{ dqrun._rows_in_scope(rule) }}
    {{ 'group by ' ~ dqrun._group_terms(rule.groups) | join(', ') if rule.groups }}
) as per_group
    {%- endset %}
    {{ return({'findings': sql}) }}
{% endmacro %}

{% macro _measure_counts(rule) %}
    {% set row = dqrun._query(rule.test.counts)[0] %}
    {% do rule.update(pass_count=row.pass_count | int, fail_count=row.fail_count | int, actual_value=row.actual_value) %}
{% endmacro %}

{% macro _measure_findings(rules, scope) %}
    {% set findings = dqrun._work_table(scope.batch, 'findings') %}
    {% set selects = [] %}
    {% for rule in rules %}
        {% do selects.append('select cast(' ~ rule.id ~ ' as bigint) as rule_id, row_identifier, data_value, failed from (\n' ~ rule.test.findings ~ '\n) as ' ~ rule.flag) %}
    {% endfor %}
    {% do dqrun._create_table_as(findings, selects | join('\nunion all\n'), durable=false) %}
    {% set both = dqrun._columns([{'name': 'row_identifier', 'type': 'text'}, {'name': 'data_value', 'type': 'text'}]) %}
    {% set sql %}
        select * from (
            select
                rule_id, row_identifier, data_value, failed,
                count(*) over (partition by rule_id) as finding_count,
                sum(failed) over (partition by rule_id) as fail_count,
                {{ dqrun._as_text('sum(cast(case when failed = 1 then ' ~ dqrun._hash_number(dqrun._signature_of(both))
                    ~ ' end as decimal(20, 0))) over (partition by rule_id)', 'decimal') }} as failure_hash,
                row_number() over (partition by rule_id order by failed desc, {{ dqrun._natural_order() }}) as place
            from {{ findings }}
        ) as ranked
        where place = 1 or (failed = 1 and place <= 20)
        order by rule_id, place
    {% endset %}
    {% set ranked = dqrun._query(sql) %}
    {% for rule in rules %}
        {% set rows = ranked | selectattr('rule_id', 'eq', rule.id) | list %}
        {% set failed = rows[0].fail_count | int if rows else 0 %}
        {% set passed = rows[0].finding_count | int - failed if rows else 0 %}
        {% do rule.update(
            fail_count=failed, pass_count=passed, failed_findings=failed, passed_findings=passed,
            failure_hash=rows[0].failure_hash if rows else none, actual_value=dqrun._word_findings(rule, rows, failed)
        ) %}
        {% if rule.test.get('as_one') %}
            {% do rule.update(fail_count=1 if failed else 0, pass_count=0 if failed else 1) %}
        {% elif not rows and rule.test.get('fails_when_empty') %}
            {% do rule.update(fail_count=1) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{#- 2 before 10, although both are text. -#}
{% macro _natural_order() %}
    {{ return('length(row_identifier) nulls last, ' ~ dqrun._by_code_point('row_identifier') ~ ', ' ~ dqrun._by_code_point('data_value') ~ ' nulls last') }}
{% endmacro %}

{% macro _word_findings(rule, rows, failed) %}
    {% if not rule.groups and not rule.about.lists_findings %}{{ return(rows[0].data_value if rows else none) }}{% endif %}
    {% set words = [] %}
    {% for row in rows if row.failed %}
        {% do words.append(('NULL' if row.row_identifier is none else row.row_identifier) ~ ': ' ~ ('NULL' if row.data_value is none else row.data_value)) %}
    {% endfor %}
    {{ return((words | join('; ') ~ ('; and ' ~ (failed - words | length) ~ ' more' if failed > words | length else '')) or none) }}
{% endmacro %}

{% macro _select_findings(findings) %}
    {{ return(dqrun._select_values({'row_identifier': 'text', 'data_value': 'text', 'failed': 'int'}, findings)) }}
{% endmacro %}
