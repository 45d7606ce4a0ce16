{% macro abandon(batch_id, reason, by=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do dqrun._require_selftest() %}
    {% set batch = dqrun._batch(batch_id) %}
    {% do dqrun._ensure_ledger() %}
    {% set batch = dqrun._api_note(batch, 'abandoned', reason, by) %}
    {% do log('Batch ' ~ batch.batch_id ~ ' is abandoned.', info=true) %}
    {% do dqrun._end_operation() %}
{% endmacro %}
