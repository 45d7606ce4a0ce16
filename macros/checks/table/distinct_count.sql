{% macro dq_check_distinct_count(column, rule) %}
    {% set complete = rule.columns | map(attribute='sql') | join(' is not null and ') ~ ' is not null' %}
    {% set counted = rule.columns[0].comparable if rule.columns | length == 1
        else 'case when ' ~ complete ~ ' then ' ~ dqrun._signature_of(rule.columns) ~ ' end' %}
    {{ return(dqrun._compare_aggregate(rule, 'count(distinct ' ~ dqrun._if_in_scope(rule, counted) ~ ')', 'integer')) }}
{% endmacro %}
