{#- What a judged batch publishes and what it quarantines, as from clauses. -#}

{% macro _has_drop_rules(cells) %}
    {{ return('DROP' in cells | map(attribute='rule_type_code') | select | map('upper') | list) }}
{% endmacro %}

{% macro _accepted_rows(batch, has_drop_rules) %}
    {{ return(dqrun._work_table(batch, 'flagged') ~ ' where _dq_failed_rules is null' if has_drop_rules
        else dqrun._work_table(batch, 'stage') | string) }}
{% endmacro %}

{% macro _dropped_rows(batch) %}
    {{ return(dqrun._work_table(batch, 'flagged') ~ ' where _dq_failed_rules is not null') }}
{% endmacro %}

{#- Why the rows cannot be merged on `key` (columns), or none. -#}
{% macro _merge_key_fault(rows, key) %}
    {% set names = key | map(attribute='sql') | list %}
    {% set bad = dqrun._query('select ' ~ dqrun._label_of(key) ~ ' as label, count(*) as copies, ('
        ~ names | join(' is null or ')
        ~ ' is null) as has_null from ' ~ rows ~ ' group by ' ~ names | join(', ') ~ ' having count(*) > 1 or '
        ~ names | join(' is null or ') ~ ' is null limit 1') %}
    {% if not bad %}{{ return(none) }}{% endif %}
    {{ return('Cannot merge on ' ~ key | map(attribute='name') | join(', ') ~ ': the key '
        ~ ('is NULL in ' if bad[0].has_null else '"' ~ bad[0].label ~ '" is repeated in ') ~ bad[0].copies
        ~ ' of the rows. Nothing was published. '
        ~ 'Correct the data, or quarantine such rows with DROP rules (not_null, unique).') }}
{% endmacro %}

{#- Adds a batch's rows to a table that has _dq_batch_id. Without transactions it may have been done before a crash. -#}
{% macro _write_batch_rows(relation, batch, columns, rows, mode='append', key=[]) %}
    {% set id = dqrun.literal(batch.batch_id) %}
    {% do dqrun._require_same_values(relation, batch, columns, rows) %}
    {% if mode == 'append' %}{% do dqrun._discard_batch_rows(relation, batch.batch_id) %}{% endif %}
    {% set selected = [] %}
    {% for name, sql in columns.items() %}
        {% do selected.append(sql if sql == name else sql ~ ' as ' ~ name) %}
    {% endfor %}
    {% do dqrun._write_rows(relation, columns | list + [dqrun._identifier('_dq_batch_id')],
        'select ' ~ selected | join(', ') ~ ', ' ~ id ~ ' as _dq_batch_id from ' ~ rows, mode, key) %}
{% endmacro %}

{#- A table that someone else made may have narrower types, such as real or timestamp(0), and an insert would round. -#}
{% macro _require_same_values(relation, batch, columns, rows) %}
    {% for column, stored in dqrun._differing_columns(dqrun._work_table(batch, 'stage'), relation)
        if columns.get(column.sql) == column.sql and column.name | lower != '_dq_batch_id'
        and not dqrun._keeps_values(rows, column, stored) %}
        {% do dqrun._refuse(batch, 'In ' ~ relation ~ ', ' ~ stored.name ~ ' is ' ~ stored.type
            ~ ', which would change values after they were checked. Nothing was published. Alter that column to '
            ~ column.type ~ '.') %}
    {% endfor %}
{% endmacro %}
