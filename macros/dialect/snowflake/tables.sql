{#- A transient table without time travel is not charged for once it is dropped. A stage would pass that setting on to
    its clone, the model's table. -#}
{% macro snowflake__dq_create_table_as(relation, select, durable) %}
    {% set setting = '' if dqrun._snowflake_is_work_table(relation) else ' data_retention_time_in_days = 0' %}
    {% do dqrun._execute('create transient table ' ~ relation ~ setting ~ ' as\n' ~ select) %}
{% endmacro %}

{#- A new column is only as long as its select could make it, and a late batch writes `outdated` into this one. -#}
{% macro snowflake__dq_create_scan_table(relation, select, durable) %}
    {% set widened = 'select * replace (cast(_dq_failed_rules as varchar(16777216)) as _dq_failed_rules) from (\n' %}
    {% do dqrun._create_table_as(relation, widened ~ select ~ '\n) as scanned' if durable else select, durable) %}
{% endmacro %}

{#- An account may give all new text a collation, and a feed's rules take its columns to have none. -#}
{% macro snowflake__dq_create_table(relation, table) %}
    {% set columns = {} %}
    {% for name, type in table.columns.items() %}
        {% do columns.update({name: "text collate ''" if type == 'text' else type}) %}
    {% endfor %}
    {% do dqrun._execute('create ' ~ ('transient ' if dqrun._snowflake_is_work_table(relation) else '') ~ 'table '
        ~ relation ~ ' (' ~ dqrun._column_definitions(columns) ~ ')') %}
{% endmacro %}

{% macro _snowflake_is_work_table(relation) %}
    {{ return(dqrun._fullmatch('dqrun_(stage|rejects|answers)_[a-z0-9]{10}', relation.identifier) is not none) }}
{% endmacro %}

{% macro snowflake__dq_change_columns(relation, added, dropped, retyped) %}
    {% set statements, rewritten = dqrun.default__dq_change_columns(relation, added, dropped, []).statements, [] %}
    {% for column in retyped %}
        {% set old, new = dqrun._snowflake_sizes(column.type), dqrun._snowflake_sizes(column.sql_type) %}
        {#- In place, Snowflake changes only a length or a precision. A column that is wide enough is left as it is. -#}
        {% if column.kind != dqrun._kind_of(column.sql_type) or column.kind not in ('text', 'decimal')
            or old[1:] != new[1:] %}
            {% do rewritten.append(column.value ~ ' as ' ~ column.sql) %}
        {% elif new[0] > old[0] %}
            {% do statements.append('alter table ' ~ relation ~ ' alter column ' ~ column.sql ~ ' set data type '
                ~ column.sql_type ~ dqrun._snowflake_collation(relation, column)) %}
        {% endif %}
    {% endfor %}
    {% if not rewritten %}{{ return({'statements': statements}) }}{% endif %}
    {#- A new table would lose what the model's has been given, such as its masking policies. -#}
    {% if model is defined and model.resource_type == 'model' and relation | string == this | string %}
        {{ return({'obstacle': 'Snowflake can only widen the type of a column'}) }}
    {% endif %}
    {{ return({'statements': statements + [
        'create or replace ' ~ ('transient ' if dqrun._snowflake_is_work_table(relation) else '') ~ 'table ' ~ relation
        ~ ' copy grants as select * replace (' ~ rewritten | join(', ') ~ ') from ' ~ relation
    ]}) }}
{% endmacro %}

{#- Text is made longer only if its collation is named again. -#}
{% macro _snowflake_collation(relation, column) %}
    {% for stored in (adapter.get_columns_in_relation(relation) if column.kind == 'text' else [])
        if stored.collation and dqrun.default__dq_identifiers([stored.name])[0] == column.sql %}
        {{ return(' collate ' ~ dqrun.literal(stored.collation)) }}
    {% endfor %}
    {{ return('') }}
{% endmacro %}

{#- [length] of a text type, or [precision, scale] of a decimal. -#}
{% macro _snowflake_sizes(type) %}
    {{ return(modules.re.findall('[0-9]+', type) | map('int') | list or [16777216]) }}
{% endmacro %}

{% macro snowflake__dq_discard_batch_rows(relation, batch_id) %}
    {% do dqrun._delete_rows(relation, '_dq_batch_id = ' ~ dqrun.literal(batch_id)) %}
{% endmacro %}

{#- One statement each, so that readers see all of it or none. -#}
{% macro snowflake__dq_write_statements(relation, columns, select, mode, key) %}
    {{ return([dqrun._merge_statement(relation, columns, select, key) if mode == 'merge'
        else 'insert ' ~ ('overwrite ' if mode == 'replace' else '') ~ 'into ' ~ relation
        ~ ' (' ~ columns | join(', ') ~ ')\n' ~ select]) }}
{% endmacro %}
