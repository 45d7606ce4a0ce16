{% macro _about_new_file() %}
    {{ return({'kind': 'file', 'steps': ['PRE_STAGE'], 'columns': 'label', 'takes': ['check_value'], 'says': 'there must be {expected}'}) }}
{% endmacro %}

{% macro dq_check_new_file(column, rule) %}
    {% set batch = rule.scope.batch %}
    {#- Two feeds of one table may well use the same names, but the same bytes would be the same rows twice. -#}
    {% set of_feed = 'feed_name = ' ~ dqrun.literal(batch.feed_name) %}
    {% set same = {
        'name': of_feed ~ ' and file_name = ' ~ dqrun.literal(batch.file_name),
        'content': '(' ~ of_feed ~ ' or relation_name = ' ~ dqrun.literal(batch.relation_name) ~ ')'
            ~ ' and file_hash = ' ~ dqrun.literal(batch.file_hash),
    } %}
    {% set only = dqrun._choice(rule, same | list) %}
    {% do rule.update(expected='no published file with the same ' ~ (only or 'name or content')) %}
    {% set sql -%}
select 1 - least(earlier, 1) as pass_count, least(earlier, 1) as fail_count, {{ dqrun._as_text('earlier', 'integer') }} as actual_value
from (
    select count(distinct batch_id) as earlier
    from {{ dqrun._ledger('batch') }}
    where state = 'PUBLISHED' and not {{ dqrun._of_batch(batch) }}
        and ({{ same[only] if only else same.values() | join(' or ') }})
) as published
    {%- endset %}
    {{ return({'counts': sql}) }}
{% endmacro %}
