{#- A feed's rules whose scope is TABLE. Its table can change while a batch is held, so they may be judged twice. -#}

{% macro _judge_whole_table(cells, scope, has_drop_rules, revision=1) %}
    {% set own = dqrun._table_scope(scope, dqrun._table_once_published(scope, has_drop_rules), scope.stored_columns) %}
    {% do dqrun._evaluate(dqrun._runnable_rules(cells, own), own, revision) %}
    {% do dqrun._drop_work_tables(own.batch, ['flagged']) %}
{% endmacro %}

{#- A select in parentheses. -#}
{% macro _table_once_published(scope, has_drop_rules) %}
    {% set batch, columns = scope.batch, scope.stored_columns %}
    {% set names, relation = columns | map(attribute='sql') | list, dqrun._target_table(batch.table_name) %}
    {% set select = 'select ' ~ names | join(', ') ~ ' from ' ~ dqrun._accepted_rows(batch, has_drop_rules) %}
    {% set stored = dqrun._columns_of(relation) if scope.mode != 'replace' else [] %}
    {% if stored %}
        {#- Without transactions, an earlier try may have left some of the batch's own rows. -#}
        {% set replaced = [
            dqrun._is_true('_dq_batch_id = ' ~ dqrun.literal(batch.batch_id))
                if dqrun._find_column(stored, '_dq_batch_id'),
            dqrun._has_key_in(select, scope.key) if scope.mode == 'merge',
        ] %}
        {% set select = dqrun._once_published(dqrun._both_sides(relation, dqrun._feed_fit(columns, stored), select),
            replaced | select | join(' or ') or 'false') %}
    {% endif %}
    {{ return('(select ' ~ names | join(', ') ~ ' from (' ~ select ~ ') as _dq_all)') }}
{% endmacro %}

{#- For _both_sides. A feed's table only ever gains columns. -#}
{% macro _feed_fit(columns, stored) %}
    {% set added = [] %}
    {% for column in columns if not dqrun._find_column(stored, column.name) %}{% do added.append(column) %}{% endfor %}
    {{ return({'names': columns | map(attribute='sql') | list, 'added': added, 'dropped': [], 'retyped': []}) }}
{% endmacro %}

{% macro _judge_whole_table_again(batch, feed, cells, options, has_drop_rules) %}
    {% set of_table = dqrun._split_by_scope(cells, true)[1] if feed.mode != 'replace' else [] %}
    {% if not of_table %}{{ return(none) }}{% endif %}
    {% set summaries = dqrun._summaries(batch) %}
    {% set last = summaries | selectattr('rule_id', 'eq', of_table[0].data_quality_rule_id) | list | last %}
    {% if dqrun._has_changed_since(batch, last.recorded_at) %}
        {% do dqrun._judge_whole_table(of_table, dqrun._reviewed_scope(batch, feed, options), has_drop_rules,
            dqrun._next_revision(summaries)) %}
    {% endif %}
{% endmacro %}

{% macro _next_revision(summaries) %}
    {{ return(summaries | map(attribute='revision') | map('int') | max + 1) }}
{% endmacro %}

{% macro _has_changed_since(batch, moment) %}
    {{ return(dqrun._batches("state in ('PUBLISHED', 'WITHDRAWN') and relation_name = "
        ~ dqrun.literal(batch.relation_name) ~ ' and recorded_at > ' ~ dqrun._timestamp(moment)) | length > 0) }}
{% endmacro %}
