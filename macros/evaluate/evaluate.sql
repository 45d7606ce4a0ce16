{#- The engine. Judges all the prepared rules of one step and stores the results, in the caller's transaction. -#}
{% macro _evaluate(rules, scope, revision=1) %}
    {% do dqrun._measure(rules, scope) %}
    {% do dqrun._record_verdicts(rules, scope, revision) %}
{% endmacro %}

{% macro _measure(rules, scope) %}
    {% set row_rules = rules | selectattr('about.kind', 'eq', 'row') | list %}
    {% set others = rules | rejectattr('about.kind', 'eq', 'row') | list %}
    {% if not dqrun._has_transactions() %}{% do dqrun._drop_work_tables(scope.batch, ['flagged', 'findings', 'lookups']) %}{% endif %}
    {% do dqrun._run_guards(rules) %}
    {% do dqrun._measure_totals(rules, scope) %}
    {% if row_rules %}
        {% do dqrun._scan(row_rules, scope) %}
        {% do dqrun._count_failures(row_rules, scope) %}
        {% for rule in row_rules %}{% do rule.update(pass_count=rule['rows_in_scope'] - rule['fail_count']) %}{% endfor %}
    {% endif %}
    {% for rule in others if 'counts' in rule.test %}{% do dqrun._measure_counts(rule) %}{% endfor %}
    {% set with_findings = others | selectattr('test.findings') | list %}
    {% if with_findings %}{% do dqrun._measure_findings(with_findings, scope) %}{% endif %}
{% endmacro %}

{% macro _record_verdicts(rules, scope, revision) %}
    {% if not rules %}{{ return(none) }}{% endif %}
    {% do dqrun._judge(rules) %}
    {% for rule, identity in zip(rules, dqrun._identify_failures(rules, scope)) %}{% do rule.update(identity) %}{% endfor %}
    {% do dqrun._store_results(rules, scope, revision) %}
    {% for rule in rules | selectattr('volume') | unique(attribute='volume.measure') %}{% do dqrun._record_volume(rule) %}{% endfor %}
    {% if rules | selectattr('test.findings') | list %}{% do dqrun._drop_work_tables(scope.batch, ['findings']) %}{% endif %}
{% endmacro %}

{#- A guard is {cell, sql, message}: a select that gives a row when the data is past one of the check's limits. -#}
{% macro _run_guards(rules) %}
    {% for rule in rules %}
        {% for guard in rule['guards'] if dqrun._query(guard.sql ~ ' limit 1') %}{% do dqrun._fault(rule, guard.cell, guard.message) %}{% endfor %}
    {% endfor %}
    {% do dqrun._raise_faults(dqrun._faults_of(rules)) %}
{% endmacro %}

{#- The POST_STAGE step of a feed, a gate or a check. Returns how many rows the DROP rules take out. -#}
{% macro _evaluate_table(rules, scope) %}
    {% set batch = scope.batch %}
    {% do dqrun._evaluate(rules, scope) %}
    {% if scope.statistics %}{% do dqrun._record_statistics(scope) %}{% endif %}
    {% if dqrun._dropping(rules, batch) %}{{ return(dqrun._count(dqrun._dropped_rows(batch))) }}{% endif %}
    {% do dqrun._drop_work_tables(batch, ['flagged']) %}
    {{ return(0) }}
{% endmacro %}

{% macro _blocking_rules(batch) %}
    {{ return(dqrun._query('select rule_id, step from ' ~ dqrun._current_summaries() ~ ' as summaries where '
        ~ dqrun._of_batch(batch) ~ ' and is_blocking order by step desc, rule_id')) }}
{% endmacro %}

{#- The changes that hold a batch, or none when its gate is open. `lost` is how many of its rows would not be published. -#}
{% macro _hold(batch, step, lost=0) %}
    {% if lost and lost >= batch.rows_received %}
        {{ return({'state': 'HELD_' ~ step, 'abandon_only': true,
            'reason': 'None of the ' ~ batch.rows_received ~ ' rows received would be published: all are rejected or dropped.'}) }}
    {% endif %}
    {% set blocking = dqrun._blocking_rules(batch) %}
    {% if not blocking %}{{ return(none) }}{% endif %}
    {{ return({'state': 'HELD_' ~ blocking[0].step,
        'reason': ('Rule ' if blocking | length == 1 else 'Rules ') ~ blocking | map(attribute='rule_id') | join(', ') ~ ' failed.'}) }}
{% endmacro %}

{#- Runs rules and stores nothing, for the runner to find the one whose SQL fails on the data. -#}
{% macro _try_rules(cells, scope) %}{% do dqrun._measure(dqrun._runnable_rules(cells, scope), scope) %}{% endmacro %}
