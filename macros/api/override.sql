{% macro override(batch_id, rule_ids, reason, by=none, days=1, quarantine=false) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do dqrun._require_selftest() %}
    {% if quarantine is not boolean %}
        {% do dqrun._stop('quarantine is "' ~ quarantine ~ '". Write true or false, without quotes.') %}
    {% endif %}
    {% set named = dqrun._batch(batch_id) %}
    {% do dqrun._ensure_ledger() %}
    {% set batch = dqrun._api_override(named, rule_ids, reason, by, days, quarantine) %}
    {% set next_steps = dqrun._word_awaiting(batch) + dqrun._word_next_steps(batch, dqrun._report(batch)) %}
    {% do log('The override of batch ' ~ batch.batch_id ~ ' is recorded.\n' ~ next_steps | join('\n'), info=true) %}
    {% do dqrun._end_operation() %}
{% endmacro %}
