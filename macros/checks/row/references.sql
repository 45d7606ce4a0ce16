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
        {% set form = 'value' if dqrun._are_comparable(own, theirs) else 'text' %}
        {% do keys.append(theirs[form] ~ ' as ' ~ rule.flag ~ '_' ~ loop.index) %}
        {% do matches.append(rule.flag ~ '_' ~ loop.index ~ ' = ' ~ own[form]) %}
    {% endfor %}
    {% do rule.joins.append('(select distinct ' ~ keys | join(', ') ~ ' from ' ~ parent.relation ~ ' as _dq_parent) as parent_' ~ rule.id ~ ' on ' ~ matches | join(' and ')) %}
    {{ return(rule.flag ~ '_1 is not null') }}
{% endmacro %}

{#- Other pairs are compared as text: a cast could fail, or make two parents equal and so multiply rows. -#}
{% macro _are_comparable(one, other) %}
    {% set family = {'integer': 'decimal', 'date': 'timestamp'} %}
    {{ return(one.type == other.type or (one.kind != 'other' and family.get(one.kind, one.kind) == family.get(other.kind, other.kind))) }}
{% endmacro %}
