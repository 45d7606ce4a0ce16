select * from {{ ref('entity') }} where general_id is null or general_id not in ('6', '7')
