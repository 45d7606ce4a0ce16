{#- The steps of a feed's batch, which the runner calls in turn. Each commits its work together with the batch's
    `progress`, so after a crash the step that died is simply done again:

    OPENED, CLAIMED, READ (PRE_STAGE is judged), STAGED, CHECKED (POST_STAGE is judged), PUBLISHED, DONE

    `feed` is {name, data_source, table, columns: {name: type}, key, mode, statistics}, and `options` are those of _scope. -#}

{% macro _feed_columns(feed) %}
    {% set types = dqrun._types() %}
    {% set described = [] %}
    {% for name, type in dict(feed.columns, _dq_line='integer').items() %}{% do described.append({'name': name, 'type': types.get(type, type)}) %}{% endfor %}
    {{ return(dqrun._columns(described)) }}
{% endmacro %}

{#- Until the batch is staged, rules are tried on no rows of the declared layout. -#}
{% macro _feed_scope(batch, feed, options, staged=false) %}
    {% set rows = dqrun._work_table(batch, 'stage') if staged else '(' ~ dqrun._select_values(dict(feed.columns, _dq_line='integer'), []) ~ ')' %}
    {{ return(dqrun._scope(batch, rows, dqrun._feed_columns(feed), dict(options, key=feed.key, statistics=feed.statistics))) }}
{% endmacro %}

{% macro _new_feed_batch(feed, fields={}) %}
    {{ return(dqrun._new_batch('FEED', feed.data_source, dict(fields,
        feed_name=feed.name, table_name=feed.table, relation_name=dqrun._target_table(feed.table) | string))) }}
{% endmacro %}

{#- Finds what is wrong with the rules or the table before any file is claimed. Returns the rules' cells, and the
    fields that each batch of the feed starts with. -#}
{% macro _preflight_feed(feed, tables, options) %}
    {% set batch = dqrun._new_feed_batch(feed) %}
    {% set cells = dqrun._rules_for(batch, tables, options.feeds) %}
    {% do dqrun._runnable_rules(cells, dqrun._feed_scope(batch, feed, options)) %}
    {% do dqrun._require_fitting_table(feed) %}
    {% do dqrun._result_cap() %}
    {{ return({'cells': cells, 'fields': {
        'data_source': batch.data_source, 'rules_left_out': batch.rules_left_out, 'left_out_reason': batch.left_out_reason,
    }}) }}
{% endmacro %}

{#- `retried` is a batch in ERROR with the same bytes, which the new one takes over from. -#}
{% macro _open_feed_batch(feed, fields, plan, retried=none) %}
    {% set batch = dqrun._new_feed_batch(feed, fields) %}
    {% do dqrun._ensure_partition(dqrun._ledger('result'), dqrun._partition_of(batch)) %}
    {% do dqrun._record_plan(batch, dict(plan, sent_at=dqrun._sent_at(batch, plan, retried))) %}
    {% if retried %}{% do dqrun._close_batch(retried, 'ERROR', retried.reason) %}{% endif %}
    {% do dqrun._advance(batch, {'progress': 'OPENED'}) %}
    {{ return(batch) }}
{% endmacro %}

{#- `attempts` counts the tries at one step. -#}
{% macro _advance(batch, changes) %}
    {% do dqrun._record_batch(batch, dict(changes, attempts=1) if 'progress' in changes else changes) %}
    {% do dqrun._commit() %}
{% endmacro %}

{#- An empty table for the runner to load: the batch's stage, or its rejects. -#}
{% macro _table_to_load(batch, purpose, feed) %}
    {% set relation = dqrun._work_table(batch, purpose) %}
    {% set columns = dict(feed.columns, _dq_line='integer') if purpose == 'stage' else dict(dqrun._ledger_tables().rejected.columns) %}
    {% if purpose == 'rejects' %}{% do columns.pop('batch_id') %}{% endif %}
    {% do dqrun._drop_table(relation) %}
    {% do dqrun._create_table(relation, {'columns': columns}) %}
    {{ return(relation | string) }}
{% endmacro %}

{#- `file_fault` is what makes the whole file unusable, if anything does. -#}
{% macro _judge_file(batch, feed, cells, options, file_fault) %}
    {% set at_pre_stage = cells | selectattr('rule_process_step_code', 'eq', 'PRE_STAGE') | list %}
    {% if (file_fault or batch.rows_rejected) and not dqrun._using_check(at_pre_stage, 'layout') %}
        {#- Rejected records must hold the batch, and a steward needs a rule to override. -#}
        {% do at_pre_stage.insert(0, {
            'data_quality_rule_id': 0, 'rule_name': 'Layout (built in)', 'rule_type_code': 'GATING', 'check_name': 'layout',
            'rule_process_step_code': 'PRE_STAGE', 'threshold_pass_percent': none,
        }) %}
    {% endif %}
    {% set scope = dqrun._feed_scope(batch, feed, dict(options, file_fault=file_fault)) %}
    {% if file_fault %}
        {#- A cut-off file has lost its control values too. The file is what is wrong, not the rules that need them. -#}
        {% set rules = dqrun._prepare_rules(at_pre_stage, scope) | rejectattr('faults') | list %}
    {% else %}
        {% set rules = dqrun._runnable_rules(at_pre_stage, scope) %}
    {% endif %}
    {% if rules %}{% do dqrun._evaluate(rules, scope) %}{% endif %}
    {% do dqrun._record_control(batch, scope.control) %}
    {% if batch.rows_rejected %}
        {% set rejects = dqrun._work_table(batch, 'rejects') %}
        {% do dqrun._append_select('rejected', 'select ' ~ dqrun.literal(batch.batch_id) ~ ', rejects.* from ' ~ rejects ~ ' as rejects', dqrun._of_batch(batch)) %}
        {% do dqrun._drop_table(rejects) %}
    {% endif %}
    {% set hold = {'state': 'HELD_PRE_STAGE', 'abandon_only': true, 'reason': file_fault} if file_fault
        else dqrun._hold(batch, 'PRE_STAGE', batch.rows_rejected) %}
    {% do dqrun._advance(batch, dict(hold or {}, progress='READ')) %}
{% endmacro %}

{% macro _mark_staged(batch) %}
    {% do dqrun._analyze(dqrun._work_table(batch, 'stage')) %}
    {% do dqrun._advance(batch, {'progress': 'STAGED'}) %}
{% endmacro %}

{% macro _judge_stage(cells, scope) %}
    {% set batch = scope.batch %}
    {% set dropped = dqrun._evaluate_table(dqrun._runnable_rules(cells, scope), scope) %}
    {% do dqrun._require_all_rows(batch, scope.row_count) %}
    {% do dqrun._advance(batch, dict(dqrun._hold(batch, 'POST_STAGE', batch.rows_rejected + dropped) or {}, progress='CHECKED')) %}
{% endmacro %}

{% macro _require_all_rows(batch, staged) %}
    {% if staged != batch.rows_received - batch.rows_rejected %}
        {% do dqrun._fail('Batch ' ~ batch.batch_id ~ ' has ' ~ staged ~ ' staged rows, but ' ~ (batch.rows_received - batch.rows_rejected)
            ~ ' were read. Something changed its stage table, so it is not published. Run the file again.') %}
    {% endif %}
{% endmacro %}

{% macro _finish_feed_batch(batch, state, reason) %}
    {% do dqrun._close_batch(batch, state, reason) %}
    {% do dqrun._commit() %}
{% endmacro %}

{#- For a fault in the batch's own rules or data. It stays open: the next delivery may overwrite its file in the
    landing folder, and then the archive has the only copy. -#}
{% macro _fail_feed_batch(batch, reason) %}
    {% do dqrun._record_batch(batch, {'state': 'ERROR', 'reason': reason, 'abandon_only': true}) %}
    {% do dqrun._drop_work_tables(batch) %}
    {% do dqrun._commit() %}
{% endmacro %}

{% macro _open_batches_of(feed_name) %}
    {{ return(dqrun._batches("kind = 'FEED' and progress <> 'DONE' and feed_name = " ~ dqrun.literal(feed_name))) }}
{% endmacro %}

{#- The name of a file that sorts after this one and was published while it waited, or after it had ended in an error. -#}
{% macro _overtaken_by(feed_name, file_name, arrived_at) %}
    {% set events = dqrun._ledger('batch') ~ ' where feed_name = ' ~ dqrun.literal(feed_name) %}
    {% set name = dqrun.literal(file_name) %}
    {% set last_try = dqrun._query('select state, started_at from ' ~ events ~ ' and file_name = ' ~ name ~ ' order by recorded_at desc limit 1') %}
    {% set since = [arrived_at] + last_try | selectattr('state', 'eq', 'ERROR') | map(attribute='started_at') | list %}
    {% set later = dqrun._query('select file_name from ' ~ events ~ " and state = 'PUBLISHED' and started_at > " ~ dqrun._timestamp(since | min)
        ~ ' and ' ~ dqrun._by_code_point('file_name') ~ ' > ' ~ name ~ ' order by started_at desc limit 1') %}
    {{ return(later[0].file_name if later else none) }}
{% endmacro %}
