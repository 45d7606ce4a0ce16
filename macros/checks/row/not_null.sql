{% macro dq_check_not_null(column, rule) %}
    {{ return(dqrun._test(rule, 'not NULL', column ~ ' is not null', errors=[
        ('null_policy', 'with PASS, not_null could never fail. Clear the cell, or make the rule inactive.')
            if rule.null_policy == 'PASS' and rule.check_name == 'not_null'
    ])) }}
{% endmacro %}
