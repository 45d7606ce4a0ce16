select cast(general_id as integer) as general_id, name, code, ultimate_parent_id, parent_id
from {{ ref('entity') }}
