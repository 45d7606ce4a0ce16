{{ dqrun.gate(key='payment_id') }}

select * from {{ ref('raw_payments') }}
