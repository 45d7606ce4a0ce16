{#- A repair is a feed's batch with a parent, and takes the same steps. Its file has corrected rows of those that the
    parent left out. Its plan says which lines it has `taken`, and which it has `discarded`. It is never held: a row
    that fails stays open, to be repaired again. -#}

{% macro _require_repairable(batch) %}
    {% set may_go_on = batch.state.startswith('HELD') and not batch.abandon_only %}
    {% if batch.state != 'PUBLISHED' %}
        {% do dqrun._stop('Batch ' ~ batch.batch_id ~ ' is ' ~ batch.state
            ~ ', and only what a published batch left out can be repaired.'
            ~ (' First let its good rows go on: `dqrun status` gives the commands.' if may_go_on else '')) %}
    {% endif %}
{% endmacro %}

{#- Returns the new batch, or the parent while a second person is awaited. `plan` has all the feed's rules. -#}
{% macro _open_repair(parent, feed, fields, plan, tables, reason, by) %}
    {% set signature, placed = dqrun._signature(reason, by), dqrun._with_plans([parent])[0] %}
    {% do dqrun._require_repairable(parent) %}
    {% do dqrun._require_no_open_repair(parent) %}
    {% for later in dqrun._published_ahead_of(placed) if later.mode == 'replace' and plan.repair.taken %}
        {% do dqrun._stop('Batch ' ~ later.batch_id ~ ' (' ~ later.file_name ~ ') has replaced the rows of batch '
            ~ parent.batch_id ~ ', so none can be added to them. Its open rows can only be discarded.') %}
    {% endfor %}
    {% set cells = dqrun._row_cells(plan.cells) %}
    {% set overridden = dqrun._overridden_in_repair(cells, plan.repair.overridden, signature) %}
    {% set request = {'action_code': 'REPAIR', 'subject': ([fields.file_hash] + overridden) | join(' ')} %}
    {% set action = dqrun._approval(parent, request, dqrun._strictest_demand(parent, tables, 'repair'), signature) %}
    {% if not (action and action.is_done) %}
        {% do dqrun._record_actions([action] if action else [], signature) %}
        {{ return(parent) }}
    {% endif %}

    {% set batch = dqrun._new_feed_batch(feed,
        dict(fields, parent_batch_id=parent.batch_id, processing_date=parent.processing_date)) %}
    {% do dqrun._make_room_for(batch) %}
    {% do dqrun._record_plan(batch,
        dict(plan, cells=dqrun._repair_cells(cells, overridden, feed), sent_at=placed.sent_at, is_dated=false)) %}
    {% set actions = [dict(action, batch_id=batch.batch_id)] %}
    {% for id in overridden %}{% do actions.append(dict(actions[0], action_code='OVERRIDE', rule_id=id)) %}{% endfor %}
    {% do dqrun._record_actions(actions, signature) %}
    {{ return(dqrun._record_batch(batch, {'progress': 'OPENED'})) }}
{% endmacro %}

{#- The ids of the rules that a person has named. The repair as a whole takes as many people as any of them. -#}
{% macro _overridden_in_repair(cells, names, signature) %}
    {% if not names %}{{ return([]) }}{% endif %}
    {% set rules = [] %}
    {% for rule in dqrun._parse_rules(cells) %}{% do rules.append(dict(rule, rule_id=rule.id)) %}{% endfor %}
    {% set named = dqrun._named_rules(rules, names) %}
    {% for name in named.unknown %}
        {% do dqrun._stop('Rule ' ~ name ~ ' is no row rule of this feed, so there is nothing to override. These are: '
            ~ rules | map(attribute='id') | join(', ') ~ '.') %}
    {% endfor %}
    {% for rule in named.summaries %}
        {% do dqrun._require_approver(dict(rule, what='override rule ' ~ rule.id), signature) %}
    {% endfor %}
    {{ return(named.summaries | map(attribute='id') | list) }}
{% endmacro %}

{% macro _require_no_open_repair(parent) %}
    {% for repair in dqrun._batches("progress <> 'DONE' and state not in ('PUBLISHED', 'WITHDRAWN') "
        ~ 'and parent_batch_id = ' ~ dqrun.literal(parent.batch_id)) %}
        {% do dqrun._stop('Batch ' ~ parent.batch_id ~ ' has a repair that is not finished, ' ~ repair.batch_id
            ~ '. Resume or abandon that first.') %}
    {% endfor %}
{% endmacro %}

{#- The row rules, of which each that would hold a batch drops its rows. A merge must not overwrite the parent's. -#}
{% macro _repair_cells(cells, overridden, feed) %}
    {% set chosen = [{
        'data_quality_rule_id': 0, 'rule_name': 'Key (built in)', 'rule_type_code': 'DROP', 'check_name': 'unique',
        'data_name': feed.key | join('|'), 'null_policy': 'FAIL', 'rule_process_step_code': 'POST_STAGE',
    }] if feed.mode == 'merge' else [] %}
    {% for each in cells %}
        {% do chosen.append(dict(each, rule_type_code='PASSIVE', rule_scope_code=none, threshold_pass_percent=none)
            if each.rule_type_code | upper == 'PASSIVE' or each.data_quality_rule_id in overridden
            else dqrun._as_drop_rule(each)) %}
    {% endfor %}
    {{ return(chosen) }}
{% endmacro %}

{% macro _repair_scope(scope, cells) %}
    {% set family = dqrun._family_of({'batch_id': scope.batch.parent_batch_id}) | map(attribute='batch_id') | list %}
    {{ return(dqrun._with_feed_peers(scope, cells, family)) }}
{% endmacro %}

{#- A row may have passed only beside one that is dropped, as by referring to it. -#}
{% macro _require_passing_alone(cells, scope) %}
    {% set of_table = cells | selectattr('_sees_table') | list %}
    {% if not of_table %}{{ return(none) }}{% endif %}
    {% set names = scope.stored_columns | map(attribute='sql') | join(', ') %}
    {% set accepted = '(select ' ~ names ~ ' from ' ~ dqrun._accepted_rows(scope.batch, true) ~ ')' %}
    {% set alone = dqrun._repair_scope(dict(scope, rows=accepted), of_table) %}
    {% set rules = dqrun._runnable_rules(of_table, alone) %}
    {% set failures = dqrun._count_failures(rules, alone, in_place=true) %}
    {% for rule in rules if failures[rule.flag] | int %}
        {% do dqrun._fail(dqrun._counted(failures[rule.flag], 'row') ~ ' would pass rule ' ~ rule.id
            ~ ' only together with rows that still fail. '
            ~ 'Nothing was published. Correct those too, or take them out of the file.') %}
    {% endfor %}
{% endmacro %}

{#- Records what a repair does with its parent's rows, before it writes any. Returns that in words. -#}
{% macro _settle_rows(batch, cells, columns, accepted, published) %}
    {% set open_lines = dqrun._select_open_lines({'batch_id': batch.parent_batch_id}) %}
    {% set repair, id = dqrun._plan_of(batch).repair, dqrun.literal(batch.batch_id) %}
    {% set stage = dqrun._work_table(batch, 'stage') %}
    {% if dqrun._count('(select distinct _dq_line from ' ~ stage ~ ' where _dq_line in (' ~ open_lines ~ ')) as taken')
        != batch.rows_received - batch.rows_rejected %}
        {% do dqrun._fail('The repair has a row twice, or one that is not open. Nothing was published.') %}
    {% endif %}
    {% if cells | selectattr('_sees_table') | list and dqrun._has_changed_since(batch, batch.started_at) %}
        {% do dqrun._fail('The table has changed since this repair was begun. Nothing was published. Repair again.') %}
    {% endif %}
    {% set sql -%}
select {{ id }}, _dq_line, 'REPAIRED', {{ dqrun._named_values(columns) }} from {{ accepted }}
union all
select {{ id }}, line_number, 'DISCARDED', null from ({{ open_lines }}) as open_lines
where {{ 'line_number in (' ~ repair.discarded | map('int') | join(', ') ~ ')' if repair.discarded else 'false' }}
    {%- endset %}
    {% do dqrun._append_select('settled', sql, dqrun._of_earlier_try(batch)) %}
    {{ return('It repairs ' ~ dqrun._counted(published, 'row') ~ ' of batch ' ~ batch.parent_batch_id ~ [
        ', discards ' ~ repair.discarded | length if repair.discarded,
        ', and leaves ' ~ (batch.rows_received - published) ~ ' that still fail' if batch.rows_received > published,
        '. It passes over ' ~ repair.passed_over ~ ' that an earlier repair has settled' if repair.passed_over,
    ] | select | join ~ '.') }}
{% endmacro %}
