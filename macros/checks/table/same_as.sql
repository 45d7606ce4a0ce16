{% macro _about_same_as() %}
    {{ return({
        'kind': 'table', 'columns': 'any', 'needs': ['check_value'], 'takes': ['row_filter'], 'lists_findings': true,
        'says': 'the table must be {expected}',
    }) }}
{% endmacro %}

{#- Rows are named by data_name, or else by the batch's key, or else by all their values. A filter applies to both sides. -#}
{% macro dq_check_same_as(column, rule) %}
    {% do rule.update(expected='the same as ' ~ rule.check_value) %}
    {% set other = dqrun._other_relation(rule, rule.check_value) %}
    {% set their_columns = (other.columns or []) | rejectattr('name', 'in', ['_dq_line', '_dq_batch_id']) | list %}
    {% set findings, ours, theirs = [], [], [] %}
    {% for own in rule.scope.columns or [] if other.columns %}
        {% set match = dqrun._find_column(their_columns, own.name) %}
        {% set problem = 'missing there' if not match
            else 'differs in type: ' ~ own.type ~ ' here, ' ~ match.type ~ ' there' if not dqrun._has_type(own, match.base) else none %}
        {% if problem %}{% do findings.append({'row_identifier': 'column ' ~ own.name, 'data_value': problem, 'failed': 1}) %}{% endif %}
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
    select {{ dqrun._label_of(our_key) }} as row_identifier, {{ dqrun._signature_of(ours, theirs) }} as signature, 1 as side
    from {{ dqrun._rows_in_scope(rule) }}
    union all
    select {{ dqrun._label_of(their_key) }}, {{ dqrun._signature_of(theirs, ours) }}, -1
    from {{ other.relation }} as _dq_rows{{ ' where ' ~ rule.filter if rule.filter }}
) as both_sides
group by signature
having sum(side) <> 0
{%- endif %}
    {%- endset %}
    {% if rule.filter and ours %}
        {% do rule.probes.append({'cell': 'row_filter', 'sql': 'select 1 from ' ~ other.relation ~ ' as _dq_rows where false and ' ~ rule.filter}) %}
    {% endif %}
    {{ return({'findings': sql, 'as_one': true}) }}
{% endmacro %}
