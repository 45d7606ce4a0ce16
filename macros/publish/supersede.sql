{#- Closes the earlier unpublished batches that a published one has made stale, so that a late resume cannot bring
    them back. Only a feed that appends leaves those of other files open. -#}
{% macro _supersede(batch, mode) %}
    {% set condition %}
        progress <> 'DONE' and state <> 'PUBLISHED' and kind = '{{ batch.kind }}' and not {{ dqrun._of_batch(batch) }}
        and relation_name = {{ dqrun.literal(batch.relation_name) }} and started_at <= {{ dqrun._timestamp(batch.started_at) }}
        {% if batch.kind == 'FEED' and mode == 'append' %}
            and feed_name = {{ dqrun.literal(batch.feed_name) }} and file_name = {{ dqrun.literal(batch.file_name) }}
        {% endif %}
    {% endset %}
    {% for stale in dqrun._batches(condition) %}
        {% do dqrun._close_batch(stale, 'SUPERSEDED', 'Batch ' ~ batch.batch_id ~ ' was published after it, so its rows were not.') %}
    {% endfor %}
{% endmacro %}
