{% macro accept(batch_id, rule_ids, reason, by=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do dqrun._require_selftest() %}
    {% set named = dqrun._batch(batch_id) %}
    {% do dqrun._ensure_ledger() %}
    {% set batch = dqrun._api_accept(named, rule_ids, reason, by) %}
    {% set next_steps = dqrun._word_next_steps(batch, dqrun._report(batch)) if batch.progress != 'DONE' else [] %}
    {% set outcome = dqrun._word_awaiting(batch)
        or ['Later batches are judged by what batch ' ~ batch.batch_id ~ ' had.'] %}
    {% do log((outcome + next_steps) | join('\n'), info=true) %}
    {% do dqrun._end_operation() %}
{% endmacro %}
