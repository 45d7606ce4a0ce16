{#- How a rule reads another table of its set, a sibling. `scope.set_tables` has each table as a feed. -#}

{% macro _sibling_at(scope, relation) %}
    {% for feed in scope.set_tables if feed.table != scope.batch.table_name
        and dqrun._target_table(feed.table) | string == relation | string %}
        {{ return(feed) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{#- The sibling as it would be once the set is published. For a set that has no stage, that is as it is. -#}
{% macro _sibling_rows(scope, feed) %}
    {% if scope.offline %}{{ return(dqrun._target_table(feed.table) | string) }}{% endif %}
    {% set batch = dqrun._sibling_batch(scope, feed) %}
    {% if not (batch and dqrun._has_stage(batch)) %}{{ return(dqrun._published_rows(feed, 'true')) }}{% endif %}
    {% set flags = dqrun._columns_of(dqrun._work_table(batch, 'flagged')) %}
    {{ return(dqrun._table_once_published(dqrun._feed_scope(batch, feed, {}),
        dqrun._find_column(flags, '_dq_failed_rules'))) }}
{% endmacro %}

{#- What staged.<table> stands for: the rows that this delivery has for a table, or none if the set has no such. -#}
{% macro _staged_rows(scope, table) %}
    {% for feed in scope.set_tables if feed.table == table %}
        {% if scope.offline %}{{ return(dqrun._target_table(feed.table) | string) }}{% endif %}
        {% set batch = dqrun._sibling_batch(scope, feed) %}
        {% if not batch %}{{ return(dqrun._no_rows_of(feed)) }}{% endif %}
        {% if dqrun._has_stage(batch) %}{{ return(dqrun._work_table(batch, 'stage') | string) }}{% endif %}
        {{ return(dqrun._published_rows(feed, dqrun._in_list('_dq_batch_id', dqrun._ids_with_repairs(batch)))) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{#- From the real ledger, as a trial's stand-in has other batches. -#}
{% macro _ids_with_repairs(batch) %}
    {% set repairs = dqrun._query('select distinct batch_id from ' ~ dqrun._ledger('batch', is_real=true)
        ~ " where state = 'PUBLISHED' and parent_batch_id = " ~ dqrun.literal(batch.batch_id)) %}
    {{ return([batch.batch_id] + repairs | map(attribute='batch_id') | list) }}
{% endmacro %}

{#- None before the set is opened. -#}
{% macro _sibling_batch(scope, feed) %}
    {% set own = dqrun._batch(scope.batch.parent_batch_id) if scope.batch.parent_batch_id else scope.batch %}
    {% if not own.get('set_id') %}{{ return(none) }}{% endif %}
    {{ return(dqrun._query('select * from ' ~ dqrun._ledger('batch', is_real=true) ~ ' where set_id = '
        ~ dqrun.literal(own.set_id) ~ ' and table_name = ' ~ dqrun.literal(feed.table)
        ~ ' order by event_number desc limit 1') | first | default(none)) }}
{% endmacro %}

{% macro _has_stage(batch) %}
    {{ return(batch.progress in ('STAGED', 'CHECKED') and not (batch.state == 'ERROR' and batch.abandon_only)) }}
{% endmacro %}

{#- With the declared columns, also while the table lacks some or does not exist. -#}
{% macro _published_rows(feed, condition) %}
    {% set relation = dqrun._target_table(feed.table) %}
    {% set stored = dqrun._columns_of(relation) %}
    {% if not stored %}{{ return(dqrun._no_rows_of(feed)) }}{% endif %}
    {% set values = dqrun._stored_or_null(dqrun._feed_columns(feed), stored) %}
    {{ return('(select ' ~ values ~ ' from ' ~ dqrun._all_rows(relation) ~ ' where ' ~ condition ~ ')') }}
{% endmacro %}

{#- A row may have passed only thanks to a sibling's row that is dropped, set aside, or gone since the review. So the
    rules that read siblings are judged again until no more rows drop out. `parts` are from _judge_part_again, and come
    back with what they have then `lost`. -#}
{% macro _settle_siblings(parts, options) %}
    {% set readers, changed, dropped = [], [], {} %}
    {% for part in parts if parts[1:] %}
        {% do readers.append(part) if dqrun._reads_siblings(part) %}
        {% do changed.append(part) if part.is_flagged or dqrun._has_changed_since(part.batch, part.batch.started_at) %}
    {% endfor %}
    {% for round in range(20) if readers and changed %}
        {% set before = dict(dropped) %}
        {% for part in readers %}
            {% do dropped.update({part.batch.batch_id: dqrun._judge_with_siblings(part, options)}) %}
        {% endfor %}
        {% if dropped == before or not dropped.values() | list | sum %}
            {{ return(dqrun._with_lost(parts, dropped)) }}
        {% elif loop.last %}
            {% do dqrun._fail('The tables of this set drop rows for each other without end. Nothing was published. '
                ~ 'Make one of the rules between them GATING.') %}
        {% endif %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}

{% macro _reads_siblings(part) %}
    {% set words = modules.re.findall('\\w+', part.cells | map(attribute='check_value') | select | join(' ') | lower) %}
    {{ return(part.feed.set_tables | map(attribute='table') | select('in', words) | list | length > 0) }}
{% endmacro %}

{#- Returns how many of its rows are dropped. -#}
{% macro _judge_with_siblings(part, options) %}
    {% set scope = dqrun._reviewed_scope(part.batch, part.feed, options) %}
    {% if part.is_flagged %}{{ return(dqrun._set_feed_rows_aside(part.cells, part.aside, scope)) }}{% endif %}
    {% set at_post_stage = dqrun._at_step(part.cells, 'POST_STAGE') %}
    {% set of_batch, of_table = dqrun._split_by_scope(at_post_stage, true) %}
    {% do dqrun._judge_rows_again(of_batch, scope) %}
    {% do dqrun._judge_whole_table(of_table, scope, false, dqrun._next_revision(dqrun._summaries(part.batch)))
        if of_table %}
    {{ return(0) }}
{% endmacro %}

{% macro _with_lost(parts, dropped) %}
    {% set counted = [] %}
    {% for part in parts %}
        {% set count = dropped.get(part.batch.batch_id) %}
        {% do counted.append(dict(part, lost=part.batch.rows_rejected + count) if count else part) %}
    {% endfor %}
    {{ return(counted) }}
{% endmacro %}
