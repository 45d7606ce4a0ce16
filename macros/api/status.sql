{% macro status(data_source=none, limit=10) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do dqrun._require_selftest() %}
    {% do dqrun._upgrade_to_read() %}
    {% set lines = [] %}
    {% set batches = dqrun._recent_batches(limit, data_source) %}
    {% set held = batches | selectattr('state', 'in', ['HELD_PRE_STAGE', 'HELD_POST_STAGE']) | list %}
    {% for batch in batches %}
        {% do lines.append(dqrun._printable([
            batch.batch_id, batch.started_at.strftime('%Y-%m-%d %H:%M'), batch.state, batch.data_source,
            batch.file_name or batch.table_name, batch.rows_received ~ ' rows', batch.reason,
            dqrun._word_builds(batch),
        ] | select | join('  '))) %}
        {#- A gate holds a batch for each failure that it has met, and the latest is the one to act on. -#}
        {% set of_table = held | selectattr('relation_name', 'eq', batch.relation_name) | list %}
        {% if batch in held and (batch.kind != 'GATE' or batch == of_table[-1]) %}
            {% set report = dqrun._report(batch) %}
            {% do lines.extend(dqrun._word_failed_rules(report) + dqrun._word_awaiting(batch)) %}
            {% do lines.extend(dqrun._word_next_steps(batch, report)) %}
        {% endif %}
    {% endfor %}
    {% do log(lines | join('\n') or 'No batches yet.', info=true) %}
    {% if held %}
        {% do dqrun._stop('Held: ' ~ held | map(attribute='batch_id') | join(', ')
            ~ '. The log above says what to do next.') %}
    {% endif %}
    {% set stuck = batches | selectattr('state', 'eq', 'ERROR') | rejectattr('progress', 'eq', 'DONE') | list %}
    {% if stuck %}
        {% do dqrun._stop('In ERROR: ' ~ stuck | map(attribute='batch_id') | join(', ')
            ~ '. `dqrun status` says what to do next.') %}
    {% endif %}
    {% do dqrun._end_operation() %}
{% endmacro %}
