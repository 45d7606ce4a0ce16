{#- The past as it would have been. While a batch is tried, _ledger names stand-ins for the ledger's tables, so that a
    check which looks back sees the verdicts of the trial, and nothing can write to the ledger itself. -#}

{#- What the checks that look back keep for later batches. Each table has a batch_id. -#}
{% macro _history_tables() %}{{ return(['volume', 'measure']) }}{% endmacro %}

{#- `earlier` are the results of the batches that were tried before this one. They count as they would have ended. What
    a steward accepted, and what `learn` filled in, count only from when that was done. -#}
{% macro _make_stand_ins(batch, earlier, step) %}
    {% set then, turned = dqrun._timestamp(batch.started_at), earlier | selectattr('is_turned') | list %}
    {% set accepted = dqrun._ledger('override', is_real=true) ~ ' where sets_level and overridden_at < ' ~ then %}
    {% set is_earlier -%}
started_at < {{ then }} and (relation_name = {{ dqrun.literal(batch.relation_name) }}
        {{- ' or feed_name = ' ~ dqrun.literal(batch.feed_name) if batch.feed_name }})
    and (state in ('PUBLISHED', 'PASSED', 'FAILED') or state = 'WITHDRAWN' and recorded_at < {{ then }}
        or recorded_at < {{ then }} and batch_id in (select batch_id from {{ accepted }}))
    {%- endset %}
    {% do dqrun._replace_stand_in('batch', is_earlier, turned, turned | map(attribute='batch') | list) %}
    {% if step != 'POST_STAGE' %}{{ return(none) }}{% endif %}

    {% do dqrun._replace_stand_in('override', 'sets_level and overridden_at < ' ~ then) %}
    {% set measured = earlier | selectattr('history') | list %}
    {% for table in dqrun._history_tables() %}
        {% set is_kept = 'batch_id in (select batch_id from ' ~ dqrun._ledger('batch') ~ ')'
            ~ (' or batch_id is null and recorded_at < ' ~ then if table == 'measure' else '') %}
        {% do dqrun._replace_stand_in(table, is_kept, measured,
            measured | map(attribute='history.' ~ table) | sum(start=[])) %}
    {% endfor %}
{% endmacro %}

{#- The ledger's rows that meet the condition, with `rows` in place of those of the `replaced` results' batches. -#}
{% macro _replace_stand_in(table, condition, replaced=[], rows=[]) %}
    {% set columns, names = dqrun._ledger_tables()[table].columns, [] %}
    {% for name in columns %}{% do names.append(dqrun._identifier(name)) %}{% endfor %}
    {% set sql -%}
select {{ names | join(', ') }} from {{ dqrun._ledger(table, is_real=true) }}
where ({{ condition }})
    and not {{ dqrun._in_list("coalesce(batch_id, '')", replaced | map(attribute='batch.batch_id') | list) }}
{{ 'union all\n' ~ dqrun._select_values(columns, rows) if rows }}
    {%- endset %}
    {% do dqrun._drop_table(dqrun._ledger(table)) %}
    {% do dqrun._create_table_as(dqrun._ledger(table), sql, durable=false) %}
{% endmacro %}

{#- {table: rows}: what these measured rules would have kept, as of the batch that is tried. -#}
{% macro _history_kept_by(rules, scope, batch) %}
    {% do dqrun._record_history(rules, scope) %}
    {% set history = {} %}
    {% for table in dqrun._history_tables() %}
        {% set rows, select = [], 'select * from ' ~ dqrun._ledger(table) ~ ' where ' ~ dqrun._of_batch(scope.batch) %}
        {% for row in dqrun._query(select) %}
            {% do rows.append(dict(row, batch_id=batch.batch_id, recorded_at=batch.started_at)) %}
        {% endfor %}
        {% do history.update({table: rows}) %}
    {% endfor %}
    {{ return(history) }}
{% endmacro %}

{#- The rows that a rule of scope TABLE would have seen, as a select; or none where they are lost. That takes a feed
    that alone appends to its table, which must have every row that the earlier batches would have published. -#}
{% macro _table_as_it_was(scope, select, trial) %}
    {% set batch, columns = scope.batch, scope.stored_columns %}
    {% set writers = scope.feeds.values() | selectattr('table', 'eq', batch.table_name) | list %}
    {% if batch.kind != 'FEED' or scope.mode != 'append' or writers[1:]
        or trial.earlier | selectattr('is_accepted') | selectattr('has_other_rows') | list %}
        {{ return(none) }}
    {% endif %}
    {% set relation = dqrun._target_table(batch.table_name) %}
    {% set stored = dqrun._columns_of(relation) %}
    {% if not stored %}{{ return(select) }}{% endif %}
    {% set fit = dqrun._feed_fit(columns, stored) %}
    {% set kept = trial.earlier | selectattr('is_accepted') | map(attribute='batch.batch_id') | list %}
    {% set is_gone = dqrun._is_true(dqrun._in_list('_dq_batch_id', trial.batch_ids | reject('in', kept) | list)) %}
    {{ return(dqrun._once_published(dqrun._both_sides(relation, fit, select), is_gone)) }}
{% endmacro %}

{#- Only a warehouse without transactions has anything to drop. -#}
{% macro _drop_trial_tables(trial_id) %}
    {% do dqrun._drop_work_tables({'batch_id': trial_id}) %}
    {% do dqrun._drop_work_tables({'batch_id': trial_id ~ '_table'}, ['flagged', 'findings', 'lookups']) %}
    {% for table in ['batch', 'override'] + dqrun._history_tables() %}
        {% do dqrun._drop_table(dqrun._work_table({'batch_id': trial_id}, 'past_' ~ table)) %}
    {% endfor %}
{% endmacro %}

{#- Among the `names` of the tables beside the ledger, those of a trial that was killed go after two days, when no trial
    can be using them. A trial's id is `try`, its date and eight more characters. -#}
{% macro _drop_old_trials(names) %}
    {% set yesterday = (dqrun._now() - modules.datetime.timedelta(1)).strftime('%Y%m%d') %}
    {% for name in names | map('lower') %}
        {% set found = dqrun._fullmatch('dqrun_\\w+_try([0-9]{8})[0-9a-f]{8}(?:_table)?', name) %}
        {% do dqrun._drop_table(dqrun._beside_ledger(name)) if found and found.group(1) < yesterday %}
    {% endfor %}
{% endmacro %}
