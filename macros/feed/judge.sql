{#- The PRE_STAGE step. `file` is {content_hash, received, rejected, control, fault, undeclared}. Returns the batch. -#}
{% macro _judge_file(claimed, feed, cells, options, file) %}
    {% set batch = dict(claimed, file_hash=file.content_hash, rows_received=file.received,
        rows_rejected=file.rejected) %}
    {% set own = dqrun._at_step(cells, 'PRE_STAGE') %}
    {% set built_in = [] if batch.parent_batch_id
        else dqrun._built_in_layout(own, file) + dqrun._built_in_warning(file) %}
    {% set scope = dqrun._feed_scope(batch, feed,
        dict(options, control=file.control, file_fault=file.fault, undeclared=file.get('undeclared'))) %}
    {#- A cut-off file has lost its control values too. The file is what is wrong, not the rules that need them. -#}
    {% set rules = dqrun._prepare_rules(built_in + own, scope) | rejectattr('faults') | list if file.fault
        else dqrun._runnable_rules(built_in + own, scope) %}
    {% set judged = dqrun._evaluate(rules, scope) if rules else none %}
    {% do dqrun._record_control(batch, file.control) %}
    {% if file.rejected %}
        {% set rejects = dqrun._work_table(batch, 'rejects') %}
        {% set select = 'select ' ~ dqrun.literal(batch.batch_id) ~ ', rejects.* from ' ~ rejects ~ ' as rejects' %}
        {% do dqrun._append_select('rejected', select, dqrun._of_earlier_try(batch)) %}
        {% do dqrun._drop_table(rejects) %}
    {% endif %}
    {% set hold = {'state': 'HELD_PRE_STAGE', 'abandon_only': true, 'reason': file.fault} if file.fault
        else dqrun._hold(batch, 'PRE_STAGE', file.rejected, may_block=judged is not none) %}
    {{ return(dqrun._advance(batch, dict(hold or {}, progress='READ'))) }}
{% endmacro %}

{#- Rejected records must hold the batch, and a steward needs a rule to override. -#}
{% macro _built_in_layout(cells, file) %}
    {{ return([{
        'data_quality_rule_id': 0, 'rule_name': 'Layout (built in)', 'rule_type_code': 'GATING', 'check_name': 'layout',
        'rule_process_step_code': 'PRE_STAGE', 'threshold_pass_percent': none,
    }] if (file.fault or file.rejected) and not dqrun._using_check(cells, 'layout') else []) }}
{% endmacro %}

{#- As a rule's result, a warning reaches the output, the notices and the mart. -#}
{% macro _built_in_warning(file) %}
    {{ return([{
        'data_quality_rule_id': -1, 'rule_name': 'Undeclared columns (built in)', 'rule_type_code': 'PASSIVE',
        'check_name': 'layout', 'rule_process_step_code': 'PRE_STAGE', 'threshold_pass_percent': none,
    }] if file.get('undeclared') else []) }}
{% endmacro %}

{#- The POST_STAGE step. Returns the batch. -#}
{% macro _judge_stage(cells, scope) %}
    {% set batch = scope.batch %}
    {% set scope = dqrun._repair_scope(scope, cells) if batch.parent_batch_id else scope %}
    {% set of_batch, of_table = dqrun._split_by_scope(cells, scope.mode != 'replace') %}
    {% set judged = dqrun._evaluate_table(dqrun._runnable_rules(of_batch, scope), scope) %}
    {% do dqrun._require_all_rows(batch, judged.row_count) %}
    {% do dqrun._require_passing_alone(cells, scope) if batch.parent_batch_id and judged.dropped %}
    {% do dqrun._judge_whole_table(of_table, scope, judged.has_drop_rules) if of_table %}
    {% set hold = dqrun._hold(batch, 'POST_STAGE', batch.rows_rejected + judged.dropped,
        may_block=judged.may_block or of_table or dqrun._may_have_leftovers(batch)) %}
    {{ return(dqrun._advance(batch, dict(hold or {}, progress='CHECKED'))) }}
{% endmacro %}
