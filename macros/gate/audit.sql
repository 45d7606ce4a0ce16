{#- Judges the staged rows and commits the results. Raises when the gate is closed; else returns
    {batch, has_drop_rules, dropped, earlier}, where `earlier` are the builds that it found open. -#}
{% macro _audit_gate(gate, batch, columns, may_follow_others) %}
    {#- The scan adds columns of its own, and one of the model's could be taken for a verdict. -#}
    {% for name in columns | map(attribute='name') | map('lower')
        if name.startswith('_dq_') and name not in ('_dq_batch_id', '_dq_line') %}
        {% do dqrun._stop(model.name ~ ' selects the column ' ~ name
            ~ ', and names that start with _dq_ are reserved. Rename it or leave it out.') %}
    {% endfor %}
    {% set stage = dqrun._work_table(batch, 'stage') %}
    {% set key = gate.key or dqrun._tested_key(gate.tests, columns) %}
    {% set scope = dqrun._scope(batch, stage, columns, {
        'key': key, 'control': dqrun._gate_control(gate), 'statistics': gate.statistics, 'ancestors': gate.ancestors,
    }) %}
    {% set cells = dqrun._cells_to_judge(gate, batch, columns) %}
    {% set of_batch, of_table = dqrun._split_by_scope(cells, not gate.rebuilds) %}
    {% set rules = dqrun._prepare_rules(dqrun._rendered(of_batch, stage, scope), scope) %}
    {% set faults = dqrun._faults_of(rules) %}
    {% if faults %}{% do dqrun._refuse(batch, dqrun._word_faults(faults)) %}{% endif %}
    {% if rules | selectattr('joins') | list %}{% do dqrun._analyze(stage) %}{% endif %}

    {% set judged = dqrun._evaluate_table(rules, scope) %}
    {% set judged = dqrun._audit_whole_table(gate, of_table, scope, judged) if of_table else judged %}
    {% set judged = dqrun._set_gate_rows_aside(gate, cells, scope, judged) %}
    {% set batch = dict(batch, rows_received=judged.row_count) %}
    {% do dqrun._record_control(batch, scope.control) %}
    {% set earlier = dqrun._tidy_earlier_builds(batch) if may_follow_others else [] %}

    {% set hold = dqrun._hold(batch, 'POST_STAGE', judged.dropped, judged.may_block) %}
    {% set batch = dqrun._with_stage_settled(batch, judged, hold) %}
    {% set kept = dqrun._work_table(batch, 'stage') %}
    {#- A test's SQL names the stage. -#}
    {% do dqrun._record_plan(batch, {'key': key, 'cells': rules | map(attribute='cells') | list
        if kept | string == stage | string else dqrun._rendered(of_batch, kept, scope)}) %}
    {% if not hold %}
        {% do dqrun._refuse(batch, dqrun._publishing_fault(dict(scope, batch=batch), gate.publish, judged)) %}
    {% endif %}
    {% set changes = dict(hold, **dqrun._take_over(batch, hold, earlier)) if hold else {} %}
    {% set batch = dqrun._record_batch(batch, dict(changes, progress='CHECKED')) %}
    {% set report = dqrun._report(batch, none if judged.may_block else judged.summaries) %}
    {% do dqrun._commit_holding(this) %}

    {% if batch.rules_left_out %}{% do log(model.name ~ ': ' ~ dqrun._word_left_out(batch), info=true) %}{% endif %}
    {% if hold %}{% do dqrun._stop(dqrun._word_closed_gate(batch, report)) %}{% endif %}
    {#- Under --warn-error these raise, so they come before anything is published. -#}
    {% for summary in report.summaries if summary.current_verdict != 'P' %}
        {% set wording = model.name ~ ', batch ' ~ batch.batch_id ~ ':\n' ~ dqrun._word_rule(summary, report) %}
        {% do dqrun._warn('Warning in the gate of ' ~ wording) if summary.current_verdict == 'F'
            else log('The gate of ' ~ wording, info=true) %}
    {% endfor %}
    {% do dqrun._note_failing_test_nodes(report.summaries | rejectattr('rule_id', 'in', judged.aside) | list) %}
    {{ return(dict(judged, batch=batch, earlier=earlier)) }}
{% endmacro %}

{% macro _cells_to_judge(gate, batch, columns) %}
    {% set chosen = dqrun._for_columns(gate.cells, columns) %}
    {% set cells = chosen.cells + gate.tests %}
    {% do dqrun._refuse(batch, dqrun._word_faults(chosen.faults)
        or (dqrun._no_active_rule(batch) if not cells and gate.needs_a_rule)) %}
    {% if not cells %}
        {% do log(model.name ~ ' has no test or rule that its gate could run, so nothing is checked.', info=true) %}
    {% endif %}
    {{ return(cells) }}
{% endmacro %}

{#- The cells, with the SQL of each dbt test. `table` is the relation of the scope's rows. -#}
{% macro _rendered(cells, table, scope) %}
    {% set rendered = [] %}
    {% for each in cells %}
        {% do rendered.append(dqrun._rendered_test(each, table, scope.columns) if dqrun._is_dbt_test(each) else each) %}
    {% endfor %}
    {{ return(rendered) }}
{% endmacro %}

{% macro _note_failing_test_nodes(summaries) %}
    {% set overridden = summaries | selectattr('check_name', 'eq', 'dbt_test')
        | selectattr('current_verdict', 'eq', 'O') | map(attribute='rule_name') | join(', ') %}
    {% if overridden and not dqrun._has_macro(project_name, 'get_test_sql') %}
        {% do log('dbt does not know that ' ~ overridden ~ ' is overridden, so it will fail it and skip the children. '
            ~ dqrun._word_bridge('get_test_sql', 'main_sql, fail_calc, warn_if, error_if, limit'), info=true) %}
    {% endif %}
{% endmacro %}

{#- Why the rows that passed would not reach readers as they were checked, or none. -#}
{% macro _publishing_fault(scope, publish, judged) %}
    {% set accepted = dqrun._accepted_rows(scope.batch, judged.has_drop_rules) %}
    {% set scanned = dqrun._count(accepted) + judged.dropped if judged.has_drop_rules else judged.row_count %}
    {% if scanned != judged.row_count %}
        {{ return('The rules gave ' ~ scanned ~ ' rows for the ' ~ judged.row_count
            ~ ' received, so nothing was published. '
            ~ 'Give the columns of each `references` rule the same type on both sides.') }}
    {% endif %}
    {{ return((dqrun._merge_key_fault(accepted, scope.key) if publish == 'merge' else none)
        or dqrun._storage_fault(accepted, scope.stored_columns)) }}
{% endmacro %}

{#- Given a fault, ends the batch as ERROR and raises. The runner records a feed's, and --empty records nothing. -#}
{% macro _refuse(batch, fault) %}
    {% if not fault %}{{ return(none) }}{% endif %}
    {% if batch.kind == 'GATE' and not dqrun._is_empty_run() %}
        {% do dqrun._close_batch(batch, 'ERROR', fault) %}
        {% do dqrun._commit() %}
    {% endif %}
    {% do dqrun._stop(fault) %}
{% endmacro %}

{#- Only the latest build's rows are kept: a gate that stays closed would otherwise store a copy each hour. -#}
{% macro _tidy_earlier_builds(batch) %}
    {% set earlier = dqrun._batches("kind = 'GATE' and progress <> 'DONE' and relation_name = "
        ~ dqrun.literal(batch.relation_name)) %}
    {% for unfinished in earlier if unfinished.state == 'RUNNING' %}
        {% do dqrun._close_batch(unfinished, 'ERROR',
            'Its rules let it through, but publishing did not finish. dbt reported why.') %}
    {% endfor %}
    {% if earlier %}{% do dqrun._drop_work_tables(earlier[-1], ['stage', 'flagged']) %}{% endif %}
    {{ return(earlier) }}
{% endmacro %}
