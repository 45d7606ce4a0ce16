{#- Removes the detail of finished batches that started before a moment, and returns {batches, rows} as it found them.
    Batches, summaries, overrides, control values and baselines stay: the history and new_file need them. -#}
{% macro _prune(before, dry_run) %}
    {% set stored = dqrun._stored_format() %}
    {% if stored is none %}{{ return({'batches': [], 'rows': {}}) }}{% endif %}
    {% do dqrun._ensure_ledger() %}
    {% set is_old = "progress = 'DONE' and started_at < " ~ dqrun._timestamp(before) %}
    {% set old_batches = 'from ' ~ dqrun._current_batches() ~ ' as batches where ' ~ is_old %}
    {% set of_old_batch = 'batch_id in (select batch_id ' ~ old_batches ~ ')' %}
    {% set rows = {} %}
    {% for table in ('result', 'rejected', 'group_statistics') %}
        {% do rows.update({table: dqrun._count(dqrun._ledger(table) ~ ' where ' ~ of_old_batch)}) %}
        {% if rows[table] and not dry_run %}{% do dqrun._delete_rows(dqrun._ledger(table), of_old_batch) %}{% endif %}
    {% endfor %}
    {% set batches = dqrun._query('select batch_id, feed_name ' ~ old_batches ~ " and kind = 'FEED'") %}
    {% do dqrun._commit() %}
    {{ return({'batches': batches, 'rows': rows}) }}
{% endmacro %}
