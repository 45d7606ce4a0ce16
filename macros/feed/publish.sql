{#- Rows, quarantine and the PUBLISHED state commit together. -#}
{% macro _publish_feed(batch, feed, cells, options) %}
    {% do dqrun._judge_new_file_again(batch, feed, cells, options) %}
    {% set hold = dqrun._hold(batch, 'POST_STAGE') %}
    {% if hold %}
        {% do dqrun._advance(batch, hold) %}
        {{ return(none) }}
    {% endif %}

    {% set has_drop_rules = dqrun._has_drop_rules(cells) %}
    {% set accepted = dqrun._accepted_rows(batch, has_drop_rules) %}
    {% set published = dqrun._count(accepted) %}
    {% set dropped = dqrun._count(dqrun._dropped_rows(batch)) if has_drop_rules else 0 %}
    {% do dqrun._require_all_rows(batch, published + dropped) %}

    {% set columns = dqrun._feed_columns(feed) %}
    {% set key = dqrun._named_columns(columns, feed.key, 'key') %}
    {% set key_fault = dqrun._merge_key_fault(accepted, key) if feed.mode == 'merge' else none %}
    {% if key_fault %}{% do dqrun._fail(key_fault) %}{% endif %}

    {% set relation = dqrun._target_table(feed.table) %}
    {% if not dqrun._require_fitting_table(feed) %}{% do dqrun._ensure_schema(relation) %}{% endif %}
    {% do dqrun._ensure_table(relation, {'columns': dict(feed.columns, _dq_batch_id='text', _dq_line='integer')}) %}
    {% set names = columns | map(attribute='sql') | list %}
    {% do dqrun._write_batch_rows(relation, batch, dict(zip(names, names)), accepted, feed.mode, key | map(attribute='sql') | list) %}
    {% if has_drop_rules %}{% do dqrun._quarantine(batch, dqrun._columns_of(dqrun._work_table(batch, 'stage'))) %}{% endif %}
    {% do dqrun._supersede(batch, feed.mode) %}
    {% do dqrun._advance(batch, {'state': 'PUBLISHED', 'progress': 'PUBLISHED', 'reason': none, 'rows_published': published, 'rows_quarantined': dropped}) %}
{% endmacro %}

{% macro _has_drop_rules(cells) %}{{ return('DROP' in cells | map(attribute='rule_type_code') | map('upper')) }}{% endmacro %}

{#- The same file may have been published while this batch was held. -#}
{% macro _judge_new_file_again(batch, feed, cells, options) %}
    {% set new_file = dqrun._using_check(cells, 'new_file') %}
    {% if not new_file %}{{ return(none) }}{% endif %}
    {% set scope = dqrun._feed_scope(batch, feed, options) %}
    {% set summaries = dqrun._summaries([batch.batch_id]) %}
    {% for rule in dqrun._runnable_rules(new_file, scope) %}
        {% do dqrun._measure_counts(rule) %}
        {% set before = summaries | selectattr('rule_id', 'eq', rule.id) | first %}
        {% if rule.actual_value != before.actual_value %}{% do dqrun._record_verdicts([rule], scope, before.revision + 1) %}{% endif %}
    {% endfor %}
{% endmacro %}

{#- The select of a published batch's rows in file order, for the validated file. -#}
{% macro _validated_rows(batch, feed, cells) %}
    {{ return('select ' ~ dqrun._feed_columns(feed)[:-1] | map(attribute='sql') | join(', ') ~ ' from '
        ~ dqrun._accepted_rows(batch, dqrun._has_drop_rules(cells)) ~ ' order by _dq_line') }}
{% endmacro %}

{% macro _published_after(batch) %}
    {{ return(dqrun._query('select batch_id, file_name from ' ~ dqrun._ledger('batch') ~ " where progress = 'PUBLISHED' and feed_name = "
        ~ dqrun.literal(batch.feed_name) ~ ' and recorded_at > ' ~ dqrun._timestamp(batch.recorded_at))) }}
{% endmacro %}
