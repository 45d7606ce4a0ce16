{{ dqrun.flags(ref('entity'), 'Entity') }}
