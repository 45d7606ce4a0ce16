{#- Rows are named by data_name, or else by the batch's key, or else by all their values.
    A filter applies to both sides. -#}
{% macro dq_check_same_as(column, rule) %}
    {% set other = dqrun._other_relation(rule.scope, rule.check_value) %}
    {% set their_columns = (other.columns or []) | rejectattr('name', 'in', ['_dq_line', '_dq_batch_id']) | list %}
    {% set findings, ours, theirs = [], [], [] %}
    {% for own in rule.scope.columns or [] if other.columns %}
        {% set match = dqrun._find_column(their_columns, own.name) %}
        {% set problem = 'missing there' if not match else none if dqrun._has_type(own, match.base)
            else 'differs in type: ' ~ own.type ~ ' here, ' ~ match.type ~ ' there' %}
        {% do findings.append({'row_identifier': 'column ' ~ own.name, 'data_value': problem, 'failed': 1})
            if problem %}
        {% if match %}{% do ours.append(own) %}{% do theirs.append(match) %}{% endif %}
    {% endfor %}
    {% for match in their_columns if not dqrun._find_column(rule.scope.columns, match.name) %}
        {% do findings.append({'row_identifier': 'column ' ~ match.name, 'data_value': 'missing here', 'failed': 1}) %}
    {% endfor %}

    {% set our_key = (rule.columns or rule.scope.key) | select('in', ours) | list or ours %}
    {% set their_key = [] %}
    {% for own in our_key %}{% do their_key.append(theirs[ours.index(own)]) %}{% endfor %}
    {% set sql -%}
{{ dqrun._select_findings(findings) }}
{%- if ours %}
union all
select min(row_identifier), case when sum(side) > 0 then 'missing there' else 'missing here' end, 1
from (
    select {{ dqrun._label_of(our_key) }} as row_identifier,
        {{ dqrun._signature_of(ours, theirs) }} as signature, 1 as side
    from {{ dqrun._rows_in_scope(rule) }}
    union all
    select {{ dqrun._label_of(their_key) }}, {{ dqrun._signature_of(theirs, ours) }}, -1
    from {{ other.relation }} as _dq_rows{{ ' where ' ~ rule.filter if rule.filter }}
) as both_sides
group by signature
having sum(side) <> 0
{%- endif %}
    {%- endset %}
    {{ return(dqrun._test(rule, 'the same as ' ~ rule.check_value, findings=sql, as_one=true, probes=[
        ('row_filter', 'select 1 from ' ~ other.relation ~ ' as _dq_rows where false and ' ~ rule.filter)
            if rule.filter and ours
    ], errors=other.errors)) }}
{% endmacro %}
