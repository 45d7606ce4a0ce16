{% macro status(data_source=none, limit=10) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do dqrun._upgrade_to_read() %}
    {% set lines = [] %}
    {% set batches = dqrun._recent_batches(limit, data_source) %}
    {% for batch in batches %}
        {% do lines.append([batch.batch_id, batch.started_at.strftime('%Y-%m-%d %H:%M'), batch.state, batch.data_source,
            batch.file_name or batch.table_name, batch.rows_received ~ ' rows', batch.reason] | select | join('  ')) %}
        {% if batch.state.startswith('HELD') %}
            {% set report = dqrun._report(batch) %}
            {% do lines.extend(dqrun._word_failed_rules(report) + dqrun._word_next_steps(batch, report)) %}
        {% endif %}
    {% endfor %}
    {% do log(lines | join('\n') or 'No batches yet.', info=true) %}
    {% set held = batches | selectattr('state', 'in', ['HELD_PRE_STAGE', 'HELD_POST_STAGE']) | map(attribute='batch_id') | list %}
    {% if held %}{% do dqrun._fail('Held: ' ~ held | join(', ') ~ '. The log above says what to do next.') %}{% endif %}
{% endmacro %}
