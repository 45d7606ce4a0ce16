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
    {% if rules | rejectattr('about.kind', 'eq', 'row') | selectattr('test.findings') | list %}{% do dqrun._drop_work_tables(scope.batch, ['findings']) %}{% endif %}
{% endmacro %}

{#- A guard is {cell, sql, message}: a select that gives a row when the data is past one of the check's limits. -#}
{% macro _run_guards(rules) %}
    {% for rule in rules %}
        {% for guard in rule['guards'] if dqrun._query(guard.sql ~ ' limit 1') %}{% do dqrun._fault(rule, guard.cell, guard.message) %}{% endfor %}
    {% endfor %}
    {% do dqrun._raise_faults(dqrun._faults_of(rules)) %}
{% endmacro %}

{#- The POST_STAGE step of a feed, a gate or a check. Returns {row_count, has_drop_rules, dropped}. -#}
{% macro _evaluate_table(rules, given_scope) %}
    {% set scope = dict(given_scope) %}
    {% set batch = scope.batch %}
    {% do dqrun._evaluate(rules, scope) %}
    {% if scope.statistics %}{% do dqrun._record_statistics(scope) %}{% endif %}
    {% set has_drop_rules = dqrun._dropping(rules, batch) | length > 0 %}
    {% if not has_drop_rules %}{% do dqrun._drop_work_tables(batch, ['flagged']) %}{% endif %}
    {{ return({
        'row_count': scope.row_count,
        'has_drop_rules': has_drop_rules,
        'dropped': dqrun._count(dqrun._dropped_rows(batch)) if has_drop_rules else 0,
    }) }}
{% endmacro %}

{#- Judges file rules once more, and stores a revision of each whose actual value has changed. -#}
{% macro _evaluate_again(rules, scope) %}
    {% set summaries = dqrun._summaries([scope.batch.batch_id]) %}
    {% for rule in rules %}
        {% do dqrun._measure_counts(rule) %}
        {% set before = summaries | selectattr('rule_id', 'eq', rule.id) | first %}
        {% if rule.actual_value != before.actual_value %}
            {% do dqrun._record_verdicts([rule], scope, before.revision + 1) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
