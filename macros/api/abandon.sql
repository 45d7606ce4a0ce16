{% macro abandon(batch_id, reason, by=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do log('Batch ' ~ dqrun._abandon(batch_id, reason, by).batch_id ~ ' is abandoned.', info=true) %}
{% endmacro %}

{% macro _abandon(batch_id, reason, by) %}
    {% set batch = dqrun._batch(batch_id) %}
    {% do dqrun._ensure_ledger() %}
    {% do dqrun._require_reason(reason, by) %}
    {% if batch.state == 'ABANDONED' %}{{ return(batch) }}{% endif %}
    {#- A gate's override outlives the batch that it was given for, and this is how it is withdrawn. -#}
    {% set withdraws = batch.kind == 'GATE' and batch.state == 'SUPERSEDED'
        and dqrun._overrides([batch.batch_id]) | selectattr('batch_id', 'eq', batch.batch_id) | list %}
    {% if (batch.progress == 'DONE' or batch.state == 'PUBLISHED') and not withdraws %}
        {% do dqrun._stop('Batch ' ~ batch.batch_id ~ ' is ' ~ batch.state ~ ', which is final, so there is nothing to abandon.') %}
    {% endif %}
    {% do dqrun._close_batch(batch, 'ABANDONED', reason, by) %}
    {% do dqrun._commit() %}
    {{ return(batch) }}
{% endmacro %}
