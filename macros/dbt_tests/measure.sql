{#- Counting and judging a test as dbt does. -#}

{#- {failures, should_warn, should_error}, by dbt's own SQL. -#}
{% macro _outcome_of_test(rule, select, fail_calc) %}
    {% set test = rule.cells._test %}
    {% set sql = dbt.get_test_sql(select ~ '\n', fail_calc, test.warn_if, test.error_if, test.limit) %}
    {% set outcome = dqrun._query(rule.comment ~ ' ' ~ sql)[0] %}
    {% if outcome.failures is none %}
        {% set error = ('fail_calc', 'it gave NULL, which is an error in dbt too. Put it in coalesce(..., 0).') %}
        {% do dqrun._raise_faults(dqrun._with_errors(rule, [error]).faults) %}
    {% endif %}
    {{ return(dict(outcome, failures=outcome.failures | string | float | int)) }}
{% endmacro %}

{#- Tests that have a select of their own, each with its `tested` outcome. The rows of one that has failures are kept in
    a work table, and are its findings. -#}
{% macro _run_test_selects(rules) %}
    {% set done = [] %}
    {% for rule in rules %}
        {% set outcome = dqrun._outcome_of_test(rule, rule.test.select, rule.cells._test.fail_calc) %}
        {% set has_rows = outcome.failures or outcome.should_warn or outcome.should_error %}
        {% do done.append(dict(rule, tested=outcome, test=dqrun._with_findings(rule) if has_rows else rule.test)) %}
    {% endfor %}
    {{ return(done) }}
{% endmacro %}

{% macro _with_findings(rule) %}
    {% set scope, table = rule.scope, dqrun._work_table(rule.scope.batch, 'test_' ~ rule.id) %}
    {% do dqrun._create_table_as(table, dqrun._with_distinct_names(rule.test.select), durable=false) %}
    {% set columns, key = dqrun._columns_of(table), [] %}
    {% for column in scope.key %}{% do key.append(dqrun._find_column(columns, column.name)) %}{% endfor %}
    {% set shown = dqrun._named_values(dqrun._identity_of(dict(scope, key=[], columns=columns))) %}
    {% set identifier = dqrun._row_identifier(dict(scope, key=[] if none in key else key, columns=columns)) %}
    {{ return(dict(
        rule.test, table=table,
        findings='select ' ~ identifier ~ ' as row_identifier, ' ~ shown ~ ' as data_value, 1 as failed from ' ~ table,
        shows_cause=dqrun._columns_named_in(columns | map(attribute='sql') | join(' '), scope.columns) | length > 0
    )) }}
{% endmacro %}

{#- dbt's number for a test in the scan: its failing rows, or their distinct values. -#}
{% macro _failures_as_dbt_counts(rule, failing_rows, in_place=false) %}
    {% if not failing_rows or not rule.test.counted_by %}{{ return(failing_rows) }}{% endif %}
    {% set sql = 'select count(distinct ' ~ rule.test.counted_by ~ ') as failures from '
        ~ dqrun._rows_with_flags([rule], rule.scope, in_place) ~ ' where ' ~ rule.outcome ~ ' = 1' %}
    {{ return(dqrun._query(sql)[0].failures | int) }}
{% endmacro %}

{#- A measured test with dbt's count and verdict. One that only warns is PASSIVE for this batch. -#}
{% macro _judged_as_dbt(rule, row_count) %}
    {% set test, outcome = rule.cells._test, rule.get('tested') %}
    {% if rule.test.get('table') %}{% do dqrun._drop_table(rule.test.get('table')) %}{% endif %}
    {% if not outcome %}
        {% set failures = dqrun._failures_as_dbt_counts(rule, rule.fail_count, rule.is_read_in_place) %}
        {% set outcome = {'failures': failures, 'should_warn': failures > 0, 'should_error': failures > 0}
            if test.warn_if == '!= 0' and test.error_if == '!= 0'
            else dqrun._outcome_of_test(rule, 'select ' ~ failures ~ ' as counted', 'max(counted)') %}
    {% endif %}
    {% set blocks, count = test.is_error and outcome.should_error, outcome.failures | abs %}
    {% set is_gating = test.is_error and (blocks or not outcome.should_warn) %}
    {{ return(dict(
        rule, fail_count=count, pass_count=[row_count - count, 0] | max if rule.test.select else rule.pass_count,
        actual_value=none if test.fail_calc == 'count(*)' else test.fail_calc ~ ' is ' ~ outcome.failures,
        verdict='F' if blocks or outcome.should_warn else 'P', is_gating=true if is_gating else false,
        rule_type_code='GATING' if is_gating else 'PASSIVE'
    )) }}
{% endmacro %}
