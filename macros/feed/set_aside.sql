{#- Flags for the quarantine the rows that fail the rules with these ids, and returns how many rows are dropped. -#}
{% macro _set_feed_rows_aside(cells, ids, scope) %}
    {% set at_post_stage = dqrun._at_step(cells, 'POST_STAGE') %}
    {% do dqrun._judge_rows_again(dqrun._split_by_scope(at_post_stage, true)[0], scope) %}
    {% set scanned = dqrun._row_cells(dqrun._cells_setting_aside(at_post_stage, ids)) %}
    {% set own = dqrun._with_feed_peers(scope, scanned) if scope.mode != 'replace' else scope %}
    {% set dropped = dqrun._flag_again(dqrun._prepare_rules(scanned, own), own) %}
    {% set again = dqrun._cells_to_judge_again(at_post_stage, ids) %}
    {% do dqrun._judge_whole_table(again, scope, true, dqrun._next_revision(dqrun._summaries(scope.batch))) if again %}
    {{ return(dropped) }}
{% endmacro %}

{#- A table that a rule reads may have changed since the review. Other failures than were accepted hold the batch. -#}
{% macro _judge_rows_again(cells, scope) %}
    {% set rules, summaries = dqrun._row_rules(cells, scope), dqrun._summaries(scope.batch) %}
    {% set failures, changed = dqrun._count_failures(rules, scope, in_place=true), [] %}
    {% for rule in rules %}
        {% set before = summaries | selectattr('rule_id', 'eq', rule.id) | list | last %}
        {% do changed.append(rule) if before.fail_count != failures[rule.flag] | int %}
    {% endfor %}
    {% if changed %}
        {% do dqrun._clear_for_measuring(scope.batch) %}
        {% do dqrun._evaluate(rules, scope, dqrun._next_revision(summaries)) %}
    {% endif %}
{% endmacro %}

{#- Every rule compares the staged rows with those of the batches in `family`. One that is about the whole table also
    compares them with the other rows that would stay in it. -#}
{% macro _with_feed_peers(scope, cells, family=[]) %}
    {% set sees_table = cells | selectattr('_sees_table') | list %}
    {% if not sees_table and not family %}{{ return(scope) }}{% endif %}
    {#- Without transactions, an earlier try may have left some of the batch's own rows. -#}
    {% set stays = [
        'not ' ~ dqrun._is_true('_dq_batch_id = ' ~ dqrun.literal(scope.batch.batch_id)),
        'not ' ~ dqrun._has_key_in('select * from ' ~ scope.rows ~ ' as _dq_own', scope.key)
            if scope.mode == 'merge',
    ] | select | join(' and ') %}
    {{ return(dqrun._with_peers(scope, dqrun._target_table(scope.batch.table_name),
        dqrun._in_list('_dq_batch_id', family), stays if sees_table else 'false')) }}
{% endmacro %}
