{#- The control record is {lower-case field: {name, text, readings}}. `readings` are the text's plain spellings under a
    feed's own number and date formats. -#}

{#- Pivots a one-row relation into a control record. -#}
{% macro _read_control(relation) %}
    {% set columns = dqrun._columns_of(relation) %}
    {% if not columns %}{% do dqrun._fail('The control relation ' ~ relation ~ ' does not exist. It must be a table or a view.') %}{% endif %}
    {% set fields = dqrun._query(dqrun._pivot('(select * from ' ~ relation ~ ' limit 2) as record', columns)) %}
    {% if fields | length != columns | length %}
        {% do dqrun._fail('The control relation ' ~ relation ~ ' has ' ~ ('more than one row' if fields else 'no row')
            ~ '. A control record is exactly one row: correct its select.') %}
    {% endif %}
    {% set control = {} %}
    {% for field in fields %}
        {% do control.update({field.data_name.lower(): {'name': field.data_name, 'text': field.data_value, 'readings': {}}}) %}
    {% endfor %}
    {{ return(control) }}
{% endmacro %}

{% macro _record_control(batch, control) %}
    {% set rows = [] %}
    {% for field in control.values() %}
        {% do rows.append({'batch_id': batch.batch_id, 'field_name': field.name, 'field_value': field.text, 'readings': tojson(field.readings)}) %}
    {% endfor %}
    {% if rows %}
        {% do dqrun._append_select('control', dqrun._select_values(dqrun._ledger_tables().control.columns, rows), dqrun._of_batch(batch)) %}
    {% endif %}
{% endmacro %}

{% macro _stored_control(batch) %}
    {% set control = {} %}
    {% for row in dqrun._query('select * from ' ~ dqrun._ledger('control') ~ ' where ' ~ dqrun._of_batch(batch)) %}
        {% do control.update({row.field_name.lower(): {'name': row.field_name, 'text': row.field_value, 'readings': fromjson(row.readings)}}) %}
    {% endfor %}
    {{ return(control) }}
{% endmacro %}

{#- The field that a cell refers to. None, with a fault, when it is missing or blank: that must not mean "no bound". -#}
{% macro _control_field(rule, cell, name) %}
    {% set control = rule.scope.control %}
    {% set field = control.get(name.strip().lower()) %}
    {% if not control %}
        {% do dqrun._fault(rule, cell, 'it refers to control.' ~ name ~ ', but there is no control record. '
            ~ 'Declare `control` on the feed or the gate, or write a value here.') %}
    {% elif not field %}
        {% do dqrun._fault(rule, cell, 'the control record has no field "' ~ name ~ '". It has: '
            ~ control.values() | map(attribute='name') | join(', ') ~ '. Correct the rule or the control record.') %}
    {% elif not (field.text or '').strip() %}
        {% do dqrun._fault(rule, cell, 'control.' ~ field.name ~ ' is blank in the control record. Have it filled in, or change the rule.') %}
    {% else %}
        {{ return(field) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{#- Replaces each control.<Field> cell with its value. rule.readings then has an entry for the cell, which is none
    while the control record is not known yet. -#}
{% macro _resolve_control(rule) %}
    {% for cell in ('check_value', 'min_value', 'max_value')
        if rule[cell] and rule[cell][:8].lower() == 'control.' and cell not in rule.about.sql_cells %}
        {% set field = dqrun._control_field(rule, cell, rule[cell][8:]) if rule.scope.control is not none else none %}
        {% do rule.readings.update({cell: field.readings if field else none}) %}
        {% if field %}{% do rule.update({cell: field.text}) %}{% endif %}
    {% endfor %}
{% endmacro %}
