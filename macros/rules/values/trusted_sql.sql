{#- A cell of trusted SQL as a condition in parentheses. Outside quotes, dq_date becomes the processing date and
    control.<Field> its value. The cell is never rendered as Jinja. -#}
{% macro _trusted_condition(rule, cell) %}
    {% set tokens = modules.re.findall(
        '(?is)' ~ dqrun._literal_pattern() ~ '|"(?:[^"]|"")*"|`[^`]*`|--[^\\n]*|/[*].*?[*]/|control[.]\\w+|\\w+|.', rule[cell].rstrip('; \n')
    ) %}
    {% set sql = [] %}
    {% set nesting = namespace(depth=0, lowest=0) %}
    {% for token in tokens %}
        {% if token[:2] in ('--', '/*') %}
            {% do sql.append(' ') %}
        {% elif token.lower() == 'dq_date' %}
            {% do sql.append("date '" ~ rule.scope.processing_date ~ "'") %}
        {% elif token[:8].lower() == 'control.' %}
            {% do sql.append(dqrun._control_literal(rule, cell, token[8:])) %}
        {% elif token[0] == '"' and token[1:] %}
            {#- Spark would read a name in double quotes as text, which is never NULL. -#}
            {% do sql.append(dqrun._identifier(token[1:-1].replace('""', '"'))) %}
        {% else %}
            {% set nesting.depth = nesting.depth + (token == '(') - (token == ')') %}
            {% set nesting.lowest = [nesting.lowest, nesting.depth] | min %}
            {% do sql.append(token) %}
        {% endif %}
    {% endfor %}
    {#- These would reach past the parentheses, into the SQL of other rules. -#}
    {% if nesting.depth or nesting.lowest or ';' in sql or "'" in sql or '"' in sql %}
        {% do dqrun._fault(rule, cell, 'this SQL does not run: it has a semicolon, or a parenthesis or quote without its partner. Write one condition.') %}
    {% elif sql.count('{') > 1 and '{' * 2 in sql | join %}
        {% do dqrun._fault(rule, cell, 'Jinja is not rendered in a rule. Write plain SQL; dq_date stands for the processing date.') %}
    {% endif %}
    {{ return('(' ~ sql | join ~ ')') }}
{% endmacro %}

{% macro _control_literal(rule, cell, name) %}
    {% set field = dqrun._control_field(rule, cell, name) if rule.scope.control is not none else none %}
    {% if not field %}{{ return('null') }}{% endif %}
    {% set number = field.readings.get('#number', field.text) %}
    {#- A code such as 007 stays text. -#}
    {% if dqrun._fullmatch('-?[0-9]+([.][0-9]+)?', number) and not modules.re.match('0[0-9]', field.text) %}
        {{ return('(' ~ number ~ ')') }}
    {% endif %}
    {{ return(dqrun.literal(field.readings.values() | first | default(field.text))) }}
{% endmacro %}

{#- Has the warehouse try a condition before the scan, so that an error names the rule. bool_and refuses what is
    not a condition, where DuckDB would take any number but 0 as true. -#}
{% macro _probe(rule, cell, condition, is_aggregate=false) %}
    {% do rule.probes.append({'cell': cell, 'sql': 'select bool_and(_dq_holds) from (select '
        ~ ('count(*) as _dq_count' if is_aggregate else '*') ~ ', ' ~ condition ~ ' as _dq_holds from '
        ~ rule.scope.rows ~ ' as _dq_rows where false'
        ~ (' group by ' ~ dqrun._group_terms(rule.groups) | join(', ') if is_aggregate and rule.groups else '') ~ ') as probe'}) %}
{% endmacro %}

{#- The columns that some SQL mentions. -#}
{% macro _columns_named_in(sql, columns) %}
    {% set words = modules.re.findall("'[^']*'" ~ '|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\\w+', sql.lower()) %}
    {% set named = [] %}
    {% for column in columns if column.name.lower() in words or column.sql.lower() in words %}
        {% do named.append(column) %}
    {% endfor %}
    {{ return(named) }}
{% endmacro %}
