{{ dqrun.gate(key='customer_id') }}

select * from {{ ref('raw_customers') }} where customer_id <= {{ var('last_customer', 3) }}
