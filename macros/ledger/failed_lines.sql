{#- For a receipt, every failure of a feed's row rules by its line. Stored results are capped, and name a row by its
    key, which may be blank or repeated. So the rules that failed flag the stage once more, before it is published. -#}
{% macro _keep_failed_lines(batch, feed, cells, options) %}
    {% if batch.get('parent_batch_id') %}{{ return(none) }}{% endif %}
    {% set failed = dqrun._query('select rule_id from ' ~ dqrun._ledger('summary') ~ ' where ' ~ dqrun._of_batch(batch)
        ~ " and step = 'POST_STAGE' and fail_count > 0 and rule_id not in (select rule_id from "
        ~ dqrun._ledger('failed_line') ~ ' where ' ~ dqrun._of_batch(batch) ~ ')')
        | map(attribute='rule_id') | map('int') | list %}
    {% if not failed %}{{ return(none) }}{% endif %}
    {% set scope = dqrun._reviewed_scope(batch, feed, options) %}
    {% set at_post_stage = dqrun._at_step(cells, 'POST_STAGE') %}
    {% set chosen = [] %}
    {% for each in dqrun._split_by_scope(at_post_stage, feed.mode != 'replace')[0]
        if each.data_quality_rule_id | int in failed %}
        {% do chosen.append(each) %}
    {% endfor %}
    {% set rules = dqrun._row_rules(chosen, scope) if chosen else [] %}
    {% if not rules %}{{ return(none) }}{% endif %}

    {% set flagged = dqrun._work_table(batch, 'findings') %}
    {% do dqrun._drop_table(flagged) %}
    {% do dqrun._create_table_as(flagged, 'select * from ' ~ dqrun._rows_with_flags(rules, scope, in_place=true)
        ~ ' where ' ~ dqrun._any_failed(rules), durable=false) %}
    {% for rule in rules %}
        {% set sql -%}
select {{ rule.comment }}
    {{ dqrun.literal(batch.batch_id) }} as batch_id, {{ dqrun._as_type(rule.id | string, 'integer') }} as rule_id,
    {{ scope.line.sql }} as line_number,
    {{ dqrun._row_identifier(scope) if feed.key else dqrun._as_type('null', 'text') }} as row_identifier,
    {{ dqrun._shown_value(rule) }} as data_value
from {{ flagged }} where {{ rule.outcome }} = 1
        {%- endset %}
        {% do dqrun._append_select('failed_line', sql) %}
    {% endfor %}
    {% do dqrun._drop_table(flagged) %}
{% endmacro %}
