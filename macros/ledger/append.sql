{#- The only writers of the ledger, besides pruning. -#}

{% macro _append(table, rows, unless=none) %}
    {% if not rows %}{{ return(none) }}{% endif %}
    {% do dqrun._append_select(table, dqrun._select_values(dqrun._ledger_tables()[table].columns, rows), unless) %}
{% endmacro %}

{#- `select` has the table's columns in order. Nothing is written if any row meets the condition `unless`. -#}
{% macro _append_select(table, select, unless=none) %}
    {% set relation = dqrun._ledger(table) %}
    {% if unless and dqrun._count(relation ~ ' where ' ~ unless) %}{{ return(none) }}{% endif %}
    {% do dqrun._write_rows(relation, dqrun._ledger_tables()[table].columns | list, select) %}
{% endmacro %}

{% macro _of_batch(batch) %}{{ return('batch_id = ' ~ dqrun.literal(batch.batch_id)) }}{% endmacro %}

{#- Without transactions, a feed's step that died may have left its work. Other batches are never tried again. -#}
{% macro _may_have_leftovers(batch) %}{{ return(batch.kind == 'FEED' and not dqrun._has_transactions()) }}{% endmacro %}

{#- The condition for the rows that such a step has left, or none. -#}
{% macro _of_earlier_try(batch, condition='true') %}
    {{ return(dqrun._of_batch(batch) ~ ' and ' ~ condition if dqrun._may_have_leftovers(batch) else none) }}
{% endmacro %}

{#- Who is writing. The runner passes its own `dq_process` into the context. -#}
{% macro _process() %}
    {{ return(dq_process if dq_process is defined else {
        'process_id': invocation_id,
        'process_name': 'dbt ' ~ dqrun._command(),
        'user_name': env_var('USER', '') or env_var('USERNAME', '') or target.get('user') or 'dbt',
    }) }}
{% endmacro %}

{% macro _new_id(salt='') %}
    {#- Ten letters and digits that are hard to confuse. A letter is first, so that YAML never reads a number. -#}
    {% set symbols = 'abcdefghjkmnpqrstuvwxyz23456789' %}
    {% set node = model.unique_id if model is defined else none %}
    {% set digest = local_md5([invocation_id, dqrun._process().process_id, node, dqrun._now(), salt] | join) %}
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

{% macro _partition_of(batch) %}
    {{ return(batch.data_source ~ '_' ~ batch.processing_date.strftime('%Y%m')) }}
{% endmacro %}

{% macro _make_room_for(batch) %}
    {% do dqrun._ensure_partition(dqrun._ledger('result'), dqrun._partition_of(batch)) %}
{% endmacro %}

{#- What a batch started with, as JSON: its rules' cells, and whatever else is needed to judge it again. -#}
{% macro _record_plan(batch, plan) %}
    {% do dqrun._append('plan', [{'batch_id': batch.batch_id, 'plan': tojson(plan)}]) %}
{% endmacro %}
