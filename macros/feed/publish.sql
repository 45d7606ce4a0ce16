{#- The rows, quarantine and PUBLISHED state of all a set's batches commit together. `given` are {batch, feed, cells},
    and `run_again` is the command that takes the archived file through a new batch. Returns the batches. -#}
{% macro _publish_feed(given, options, run_again) %}
    {% set members, judged, holds = given | map(attribute='batch') | list, [], {} %}
    {% for part in given %}{% do judged.append(dqrun._judge_part_again(part, options)) %}{% endfor %}
    {% set parts = dqrun._settle_siblings(judged, options) %}
    {% for part in parts %}
        {% set hold = dqrun._hold(part.batch, 'POST_STAGE', part.lost)
            or dqrun._hold_if_out_of_date(part.placed, part.ahead, run_again) %}
        {% do holds.update({part.batch.batch_id: hold}) if hold %}
    {% endfor %}
    {% set changed = dqrun._hold_together(members, holds) if holds else dqrun._write_parts(parts) %}
    {% do dqrun._commit() %}
    {{ return(changed) }}
{% endmacro %}

{#- Judges what may have changed since the review, and flags the rows that a steward has set aside. -#}
{% macro _judge_part_again(part, options) %}
    {% set batch, feed, cells = part.batch, part.feed, part.cells %}
    {% set has_drop_rules = dqrun._has_drop_rules(cells) %}
    {% do dqrun._judge_new_file_again(batch, feed, cells, options) %}
    {% do dqrun._judge_whole_table_again(batch, feed, cells, options, has_drop_rules) %}
    {% set aside = dqrun._rules_set_aside(batch) %}
    {% set is_set_aside = aside | length > 0 and not dqrun._blocking_rules(batch) %}
    {% set lost = batch.rows_rejected + dqrun._set_feed_rows_aside(cells, aside,
        dqrun._reviewed_scope(batch, feed, options)) if is_set_aside else 0 %}
    {% set placed = dqrun._with_plans([batch])[0] %}
    {% set only_discards = batch.parent_batch_id and not batch.rows_received %}
    {{ return(dict(part, placed=placed, ahead=[] if only_discards else dqrun._published_ahead_of(placed), lost=lost,
        aside=aside if is_set_aside else [], is_flagged=has_drop_rules or is_set_aside)) }}
{% endmacro %}

{#- Without transactions nothing can be undone, so every table is known to fit before any is written. -#}
{% macro _write_parts(parts) %}
    {% set existing, written, pairs = [], [], [] %}
    {% for part in parts %}{% do existing.append(dqrun._require_publishable(part)) %}{% endfor %}
    {% for part in parts %}{% do written.append(dqrun._write_part(part, existing[loop.index0])) %}{% endfor %}
    {% set superseded = dqrun._supersede_files(parts | map(attribute='placed') | list) %}
    {% for part, done in zip(parts, written) %}
        {% set closed = superseded | selectattr('relation_name', 'eq', part.batch.relation_name) | list %}
        {% do pairs.append((part.batch, dict(done.counts, state='PUBLISHED', progress='PUBLISHED', attempts=1,
            reason=done.repaired or dqrun._word_side_effects(done.outdated, closed)))) %}
    {% endfor %}
    {{ return(dqrun._record_batches(pairs)) }}
{% endmacro %}

{#- Returns the columns that its table has so far. -#}
{% macro _require_publishable(part) %}
    {% set key = dqrun._named_columns(dqrun._feed_columns(part.feed), part.feed.key, 'key') %}
    {% set key_fault = dqrun._merge_key_fault(dqrun._accepted_rows(part.batch, part.is_flagged), key)
        if part.feed.mode == 'merge' else none %}
    {#- Publishing is a step of the whole set, so its error is recorded with the first table. -#}
    {% set place = 'Table ' ~ part.feed.table ~ ': ' if part.batch.get('set_id') else '' %}
    {% if key_fault %}{% do dqrun._fail(place ~ key_fault) %}{% endif %}
    {{ return(dqrun._require_fitting_table(part.feed)) }}
{% endmacro %}

{% macro _write_part(part, existing) %}
    {% set batch, feed = part.batch, part.feed %}
    {% set relation, columns = dqrun._target_table(feed.table), dqrun._feed_columns(feed) %}
    {% set key = dqrun._named_columns(columns, feed.key, 'key') %}
    {% if not existing %}{% do dqrun._ensure_schema(relation) %}{% endif %}
    {% set declared = dict(feed.columns, _dq_batch_id='text', _dq_line='integer') %}
    {% do dqrun._ensure_table(relation, {'columns': declared}, existing) %}

    {% set outdated = dqrun._flag_outdated_rows(part.placed, part.ahead, columns, part.is_flagged) %}
    {% set is_flagged = part.is_flagged or outdated > 0 %}
    {% set accepted = dqrun._accepted_rows(batch, is_flagged) %}
    {% set published = dqrun._count(accepted) %}
    {% set dropped = dqrun._count(dqrun._dropped_rows(batch)) if is_flagged else 0 %}
    {% do dqrun._require_all_rows(batch, published + dropped) %}

    {% set repaired = dqrun._settle_rows(batch, part.cells, columns[:-1], accepted, published)
        if batch.parent_batch_id else none %}
    {% set overwrites = existing | length > 0 and feed.mode != 'append'
        and dqrun._overwrites_unknown_rows(relation, accepted, key if feed.mode == 'merge') %}
    {% set names = columns | map(attribute='sql') | list %}
    {% do dqrun._write_batch_rows(relation, batch, dict(zip(names, names)), accepted, feed.mode,
        key | map(attribute='sql') | list) %}
    {% if is_flagged %}
        {% do dqrun._quarantine(batch, dqrun._columns_of(dqrun._work_table(batch, 'stage'))) %}
    {% endif %}
    {% if dropped %}
        {% do dqrun._list_quarantined_rows(batch, columns[:-1], dqrun._dropped_rows(batch),
            dqrun._of_earlier_try(batch)) %}
    {% endif %}
    {{ return({'repaired': repaired, 'outdated': outdated, 'counts': {
        'rows_published': published, 'rows_quarantined': dropped, 'overwrote_unknown_rows': overwrites,
    }}) }}
{% endmacro %}

{#- Rows that no batch has published are in no archive, so a withdrawal could not bring them back. -#}
{% macro _overwrites_unknown_rows(relation, accepted, merge_key) %}
    {{ return(dqrun._any_row(dqrun._all_rows(relation) ~ ' as _dq_old where _dq_batch_id is null'
        ~ (' and ' ~ dqrun._has_key_in('select * from ' ~ accepted, merge_key) if merge_key else ''), 'true')) }}
{% endmacro %}

{% macro _word_side_effects(outdated, superseded) %}
    {% set sentences = ['It quarantines ' ~ dqrun._counted(outdated, 'row')
        ~ ' as outdated: a later file has published the same key.'] if outdated else [] %}
    {% for earlier in superseded %}
        {% do sentences.append('It supersedes batch ' ~ earlier.batch_id ~ ' (' ~ earlier.file_name
            ~ '), which is closed unpublished.') %}
    {% endfor %}
    {{ return(sentences | join(' ') or none) }}
{% endmacro %}

{#- The same file may have been published while this batch was held. -#}
{% macro _judge_new_file_again(batch, feed, cells, options) %}
    {% set new_file = dqrun._using_check(cells, 'new_file') %}
    {% if not new_file %}{{ return(none) }}{% endif %}
    {% set scope = dqrun._feed_scope(batch, feed, dict(options, control=dqrun._stored_control(batch))) %}
    {% do dqrun._evaluate_again(dqrun._runnable_rules(new_file, scope), scope) %}
{% endmacro %}
