{{ dqrun.pivot(ref('entity'), columns=['name', 'code'], keep=['general_id']) }}
