select data_source as data_quality_data_source_code, data_quality_rule_id, 'POST_STAGE' as rule_process_step_code
from {{ ref('all_rules') }}
