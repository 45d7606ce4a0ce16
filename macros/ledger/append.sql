{#- The only writers of the ledger, besides pruning. -#}

{% macro _append(table, rows) %}
    {% if rows %}{% do dqrun._append_select(table, dqrun._select_values(dqrun._ledger_tables()[table].columns, rows)) %}{% endif %}
{% endmacro %}

{#- `select` has the table's columns in order. Without transactions a step that died may have left its rows, so
    `unless` is a condition that finds them. -#}
{% macro _append_select(table, select, unless=none) %}
    {% set relation = dqrun._ledger(table) %}
    {% if unless and not dqrun._has_transactions() and dqrun._count(relation ~ ' where ' ~ unless) %}{{ return(none) }}{% endif %}
    {% do dqrun._write_rows(relation, dqrun._ledger_tables()[table].columns | list, select) %}
{% endmacro %}

{% macro _of_batch(batch) %}{{ return('batch_id = ' ~ dqrun.literal(batch.batch_id)) }}{% endmacro %}

{#- Who is writing. The runner passes its own `dq_process` into the context. -#}
{% macro _process() %}
    {{ return(context.get('dq_process') or {
        'process_id': invocation_id,
        'process_name': 'dbt ' ~ builtins.flags.WHICH,
        'user_name': env_var('USER', '') or env_var('USERNAME', '') or target.get('user') or 'dbt',
    }) }}
{% endmacro %}

{% macro _new_id() %}
    {#- Ten letters and digits that are hard to confuse. The first is a letter, so YAML never reads an id as a number. -#}
    {% set symbols = 'abcdefghjkmnpqrstuvwxyz23456789' %}
    {% set digest = local_md5([invocation_id, dqrun._process().process_id, model.unique_id, dqrun._now(), varargs] | join) %}
    {% set id = [] %}
    {% for place in range(10) %}
        {% do id.append(symbols[digest[place * 3:place * 3 + 3] | int(base=16) % (23 if loop.first else 31)]) %}
    {% endfor %}
    {{ return(id | join) }}
{% endmacro %}

{% macro _processing_date(given=none) %}
    {% set text = (given or var('dq_date', none) or dqrun._now().date()) | string %}
    {% set moment = dqrun._read_moment(text) %}
    {% if not moment or not moment.is_day %}
        {% do dqrun._fail('The processing date (dq_date) is "' ~ text ~ '". Write it as YYYY-MM-DD.') %}
    {% endif %}
    {{ return(moment.at.date()) }}
{% endmacro %}

{#- A batch that is not recorded yet. -#}
{% macro _new_batch(kind, data_source, fields) %}
    {% set batch = {}.fromkeys(dqrun._ledger_tables().batch.columns) %}
    {% do batch.update(
        batch_id=dqrun._new_id(), event_number=0, kind=kind, data_source=data_source, state='RUNNING', attempts=1,
        abandon_only=false, rows_received=0, rows_published=0, rows_quarantined=0, rows_rejected=0, rules_left_out=0,
        started_at=dqrun._now()
    ) %}
    {% do batch.update(fields) %}
    {% do batch.update(processing_date=dqrun._processing_date(batch.processing_date)) %}
    {{ return(batch) }}
{% endmacro %}

{#- Each event is the whole batch as it then stood; the latest one is its current state. -#}
{% macro _record_batch(batch, changes={}) %}
    {% do batch.update(dqrun._process(), event_number=batch.event_number + 1, recorded_at=dqrun._now()) %}
    {% do batch.update(changes) %}
    {% do dqrun._append('batch', [batch]) %}
{% endmacro %}

{% macro _close_batch(batch, state, reason, by=none) %}
    {% do dqrun._record_batch(batch, {'state': state, 'reason': reason, 'progress': 'DONE', 'user_name': by or dqrun._process().user_name}) %}
    {% do dqrun._drop_work_tables(batch) %}
{% endmacro %}

{% macro _partition_of(batch) %}{{ return(batch.data_source ~ '_' ~ batch.processing_date.strftime('%Y%m')) }}{% endmacro %}

{#- What a batch started with, as JSON: its rules' cells, and whatever else is needed to judge it again. -#}
{% macro _record_plan(batch, plan) %}
    {% do dqrun._append('plan', [{'batch_id': batch.batch_id, 'plan': tojson(plan)}]) %}
{% endmacro %}
