{% macro _about_references() %}{{ return({'columns': 'several', 'needs': ['check_value']}) }}{% endmacro %}

{#- check_value is relation.column, or a column of the same table. A composite key is relation.a|b or relation.a|relation.b. -#}
{% macro dq_check_references(column, rule) %}
    {% do rule.update(expected='found in ' ~ rule.check_value) %}
    {% set relations, names = [], [] %}
    {% for item in dqrun._split_list(rule.check_value) %}
        {% set relation, dot, name = item.rpartition('.') %}
        {% do names.append(name) %}
        {% if relation or loop.first %}{% do relations.append(relation) %}{% endif %}
    {% endfor %}
    {% if names | length != rule.columns | length or relations | unique | list | length != 1 %}
        {% do dqrun._fault(rule, 'check_value', 'it must name as many columns as data_name, all of one relation: customer.id, or line.order_id|line_number.') %}
        {{ return('') }}
    {% endif %}
    {% set parent = dqrun._other_relation(rule, relations[0]) if relations[0]
        else {'name': rule.scope.batch.table_name, 'relation': rule.scope.rows, 'columns': rule.scope.columns} %}
    {% set parent_columns = dqrun._other_columns(rule, parent, names) %}
    {% if rule.faults %}{{ return('') }}{% endif %}

    {% set keys, matches = [], [] %}
    {% for own, theirs in zip(rule.columns, parent_columns) %}
        {% set own_key, their_key = dqrun._comparable_forms(own, theirs) %}
        {% do keys.append(their_key ~ ' as ' ~ rule.flag ~ '_' ~ loop.index) %}
        {% do matches.append(rule.flag ~ '_' ~ loop.index ~ ' = ' ~ own_key) %}
    {% endfor %}
    {% do rule.joins.append('(select distinct ' ~ keys | join(', ') ~ ' from ' ~ parent.relation ~ ' as _dq_parent) as parent_' ~ rule.id ~ ' on ' ~ matches | join(' and ')) %}
    {{ return(rule.flag ~ '_1 is not null') }}
{% endmacro %}

{#- Two columns as values where their types allow, else as text: a cast could fail, or make two parents equal and so
    multiply rows. -#}
{% macro _comparable_forms(one, other) %}
    {% if one.type == other.type %}{{ return([one.value, other.value]) }}{% endif %}
    {% set families = {'integer': 'decimal', 'date': 'timestamp'} %}
    {% set family = families.get(one.kind, one.kind) %}
    {% if family == 'other' or family != families.get(other.kind, other.kind) %}{{ return([one.text, other.text]) }}{% endif %}
    {% set digits = [dqrun._digits_of(one), dqrun._digits_of(other)] %}
    {% if family != 'decimal' or dqrun._compares_digits(digits | map('first') | max, digits | map('last') | max) %}
        {{ return([one.value, other.value]) }}
    {% endif %}
    {% set forms = [] %}
    {% for column in (one, other) %}{% do forms.append(dqrun._without_trailing_zeros(column.text) if digits[loop.index0][1] else column.text) %}{% endfor %}
    {{ return(forms) }}
{% endmacro %}
