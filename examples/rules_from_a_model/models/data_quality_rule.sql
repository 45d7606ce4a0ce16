select data_quality_rule_id, rule_name, rule_type_code, data_name, check_name, check_value, min_value, max_value
from {{ ref('all_rules') }}
