{% macro _about_zscore() %}{{ return({'takes': ['min_value', 'max_value', 'group_by', 'check_value']}) }}{% endmacro %}

{% macro dq_check_zscore(column, rule) %}
    {{ return(dqrun._within_deviations(rule, 'mean', 'select block, avg(amount) as centre, stddev_pop(amount) as spread from amounts group by block')) }}
{% endmacro %}

{#- `baseline` selects block, centre and spread from `amounts`, which has block and amount. -#}
{% macro _within_deviations(rule, centre_name, baseline) %}
    {% do dqrun._require_number(rule) %}
    {% do dqrun._within_bounds(rule, 'z', 'decimal') %}
    {% do rule.update(expected=rule.expected ~ ' deviations from the ' ~ centre_name) %}
    {% set history = dqrun._other_relation(rule, rule.check_value, may_be_missing=true) if rule.check_value else none %}
    {% set own = rule.columns + rule.groups %}
    {% set columns = dqrun._other_columns(rule, history, own | map(attribute='name') | list) if history else own %}
    {#- Groups are matched by their text. One that is spelt otherwise there would have no baseline, and pass. -#}
    {% for ours, theirs in zip(rule.groups, columns[1:]) if theirs and 'unknown' not in (ours.type, theirs.type) and not dqrun._has_type(ours, theirs.base) %}
        {% do dqrun._fault(rule, 'group_by', ours.name ~ ' is ' ~ ours.type ~ ' here, but ' ~ theirs.type ~ ' in ' ~ history.name ~ '. Give both the same type.') %}
    {% endfor %}
    {% if rule.faults %}{{ return('true') }}{% endif %}
    {% set is_finite = dqrun._is_finite(rule.columns[0]) %}
    {% if not columns %}{{ return(is_finite) }}{% endif %}

    {% set name = rule.flag %}
    {% set lookup -%}
(
    with amounts as (
        select {{ dqrun._signature_of(columns[1:], rule.groups) }} as block,
            {{ dqrun._as_double(columns[0].value) }} as amount
        from (select * from {{ history.relation if history else dqrun._rows_in_scope(rule) }}) as every_amount
        where {{ dqrun._is_finite(columns[0]) }}
    )
    select block as {{ name }}_block, centre as {{ name }}_centre, spread as {{ name }}_spread from ({{ baseline }}) as baseline
)
    {%- endset %}
    {% set block = dqrun._signature_of(rule.groups, columns[1:]) %}
    {% do dqrun._join_lookup(rule, lookup, 'baseline', name ~ '_block = ' ~ block) %}

    {#- Multiplied out, so a spread of 0 divides nothing. The margin absorbs the rounding of doubles, which differs
        between warehouses, so that a value on a bound passes on all of them. -#}
    {% set distance = '(' ~ dqrun._as_double(rule.columns[0].value) ~ ' - ' ~ name ~ '_centre)' %}
    {% set margin = '1e-12 * (abs(' ~ name ~ '_centre) + ' ~ name ~ '_spread)' %}
    {% set conditions = [] %}
    {% for cell, comparison in [('min_value', ' + ' ~ margin ~ ' >= '), ('max_value', ' - ' ~ margin ~ ' <= ')] if rule[cell] %}
        {% do conditions.append(distance ~ comparison ~ dqrun._typed(rule, cell, 'decimal').sql ~ ' * ' ~ name ~ '_spread') %}
    {% endfor %}
    {% set is_within = name ~ '_centre is null or ' ~ conditions | join(' and ') %}
    {{ return('case when ' ~ is_finite ~ ' then ' ~ is_within ~ ' end') }}
{% endmacro %}
