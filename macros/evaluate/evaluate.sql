{#- The engine. Judges the prepared rules of one step and stores the results, in the caller's transaction. Returns the
    number of rows. -#}
{% macro _evaluate(rules, scope) %}
    {% set measured = dqrun._measure(rules, scope) %}
    {% do dqrun._record_verdicts(measured.rules, scope, 1) if rules %}
    {{ return(measured.row_count) }}
{% endmacro %}

{% macro _record_verdicts(rules, scope, revision) %}
    {% do dqrun._store_results(dqrun._judge(rules, scope), scope, revision) %}
    {% set tests = rules | map(attribute='test') | list %}
    {% for volume in tests | map(attribute='volume') | select | unique(attribute='measure') %}
        {% do dqrun._record_volume(volume, scope.batch) %}
    {% endfor %}
    {% do dqrun._drop_work_tables(scope.batch, ['findings']) if tests | selectattr('findings') | list %}
{% endmacro %}

{#- The POST_STAGE step of a feed, a gate or a check. Returns {row_count, has_drop_rules, dropped}. -#}
{% macro _evaluate_table(rules, scope) %}
    {% set row_count = dqrun._evaluate(rules, scope) %}
    {% do dqrun._record_statistics(scope, row_count) if scope.statistics %}
    {% set has_drop_rules = dqrun._dropping(rules, scope.batch) | length > 0 %}
    {% do dqrun._drop_work_tables(scope.batch, ['flagged']) if not has_drop_rules %}
    {{ return({
        'row_count': row_count,
        'has_drop_rules': has_drop_rules,
        'dropped': dqrun._count(dqrun._dropped_rows(scope.batch)) if has_drop_rules else 0,
    }) }}
{% endmacro %}

{#- Judges file rules once more, and stores a revision of each whose actual value has changed. -#}
{% macro _evaluate_again(rules, scope) %}
    {% set summaries = dqrun._summaries(scope.batch) %}
    {% for rule in dqrun._measure_counts(rules) %}
        {% set before = summaries | selectattr('rule_id', 'eq', rule.id) | first %}
        {% do dqrun._record_verdicts([rule], scope, before.revision + 1) if rule.actual_value != before.actual_value %}
    {% endfor %}
{% endmacro %}
