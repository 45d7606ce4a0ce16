{#- The rows that a feed's batch left out, and what has become of each. A row goes by its line in the batch's file, also
    in a repair. What a repair settled counts only while that repair is published. -#}

{#- Lists a batch's quarantined rows in the ledger, where one view can show those of every table. -#}
{% macro _list_quarantined_rows(batch, columns, rows, unless) %}
    {% do dqrun._append_select('quarantined', 'select ' ~ dqrun.literal(batch.batch_id)
        ~ ', _dq_line, _dq_failed_rules, ' ~ dqrun._named_values(columns) ~ ' from ' ~ rows, unless) %}
{% endmacro %}

{#- Version 0.1.0 did not list them. -#}
{% macro _list_older_quarantined_rows(batch, feed) %}
    {% if not batch.rows_quarantined %}{{ return(none) }}{% endif %}
    {% set quarantine = dqrun._quarantine_of(batch) %}
    {% do dqrun._list_quarantined_rows(batch, dqrun._stored_feed_columns(quarantine, feed) | select | list,
        quarantine ~ ' where _dq_batch_id = ' ~ dqrun.literal(batch.batch_id), dqrun._of_batch(batch)) %}
{% endmacro %}

{#- For each of a feed's columns, the relation's column of that name, or none. -#}
{% macro _stored_feed_columns(relation, feed) %}
    {% set stored, found = dqrun._columns_of(relation), [] %}
    {% for name in feed.columns %}{% do found.append(dqrun._find_column(stored, name)) %}{% endfor %}
    {{ return(found) }}
{% endmacro %}

{#- The quarantined rows and rejected records of all batches, repairs too. A record that was settled outlives its
    pruning, without its text. -#}
{% macro _left_out_rows() -%}
(
    select batch_id, line_number, 'QUARANTINED' as left_out_as, failed_rules as problem, row_values
    from {{ dqrun._ledger('quarantined') }}
    union all
    select batch_id, line_number, 'REJECTED', reason, original_text from {{ dqrun._ledger('rejected') }}
    union all
    select settled.parent_batch_id, settled.line_number, 'REJECTED', null, null
    from {{ dqrun._settled_rows() }} as settled
    left join {{ dqrun._ledger('quarantined') }} as listed
        on listed.batch_id = settled.parent_batch_id and listed.line_number = settled.line_number
    where listed.batch_id is null
        and settled.parent_batch_id not in (select batch_id from {{ dqrun._ledger('rejected') }})
)
{%- endmacro %}

{% macro _settled_rows() -%}
(
    select repairs.parent_batch_id, settled.*
    from {{ dqrun._ledger('settled') }} as settled
    join {{ dqrun._current_batches() }} as repairs on repairs.batch_id = settled.batch_id
    where repairs.state = 'PUBLISHED'
)
{%- endmacro %}

{#- The line of each row that a batch left out, and whether it `is_open`. -#}
{% macro _select_left_out_lines(batch) -%}
select left_out.line_number, settled.line_number is null as is_open
from {{ dqrun._left_out_rows() }} as left_out
left join {{ dqrun._settled_rows() }} as settled
    on settled.parent_batch_id = left_out.batch_id and settled.line_number = left_out.line_number
where left_out.{{ dqrun._of_batch(batch) }}
{%- endmacro %}

{% macro _select_open_lines(batch) %}
    {{ return('select line_number from (' ~ dqrun._select_left_out_lines(batch) ~ ') as each_line where is_open') }}
{% endmacro %}

{#- Each open row as it was last tried, by line. A quarantined one has its values as text, in c1, c2 and so on. -#}
{% macro _select_open_rows(batch, feed) %}
    {% set family, no_text, selects = dqrun._family_of(batch), dqrun._as_text('null', 'text'), [] %}
    {% set blank = {'_dq_batch_id': 'text', '_dq_line': 'integer'} %}
    {% for name in feed.columns %}{% do blank.update({'c' ~ loop.index: 'text'}) %}{% endfor %}
    {% for each in family if each.rows_quarantined %}
        {% set quarantine, texts = dqrun._quarantine_of(each), [] %}
        {% for column in dqrun._stored_feed_columns(quarantine, feed) %}
            {% do texts.append(column.text if column else no_text) %}
        {% endfor %}
        {% do selects.append('select _dq_batch_id, _dq_line, ' ~ texts | join(', ') ~ ' from ' ~ quarantine
            ~ ' where _dq_batch_id = ' ~ dqrun.literal(each.batch_id)) %}
    {% endfor %}
    {% set sql -%}
with tries as (
    select left_out.*, row_number() over (partition by line_number order by started_at desc) as recency
    from {{ dqrun._left_out_rows() }} as left_out
    join {{ dqrun._current_batches() }} as batches on batches.batch_id = left_out.batch_id
    where {{ dqrun._in_list('left_out.batch_id', family | map(attribute='batch_id') | list) }}
),
kept as (
{{ ([dqrun._select_values(blank, [])] + selects) | join('\nunion all\n') }}
)
select batch_id, line_number, left_out_as, problem, row_values, kept.*
from tries
left join kept on kept._dq_batch_id = tries.batch_id and kept._dq_line = tries.line_number
where recency = 1 and line_number in ({{ dqrun._select_open_lines(batch) }})
order by line_number
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}

{#- A published batch, and then its published repairs. -#}
{% macro _family_of(batch) %}
    {{ return([batch] + dqrun._batches("state = 'PUBLISHED' and parent_batch_id = " ~ dqrun.literal(batch.batch_id))) }}
{% endmacro %}
