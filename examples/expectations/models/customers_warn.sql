{{ dqrun.gate(key='customer_id') }}

select * from {{ ref('raw_customers') }} where customer_id <= {{ env_var('LAST_CUSTOMER', '3') }}
