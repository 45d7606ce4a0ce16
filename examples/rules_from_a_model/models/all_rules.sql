{% for rules in [ref('finance_rules'), ref('operations_rules'), source('stewards', 'branch_rules')] %}
select
    data_source, data_quality_rule_id, rule_name, rule_type_code, data_name,
    check_name, check_value, min_value, max_value
from {{ rules }}
{{ 'union all' if not loop.last }}
{% endfor %}
