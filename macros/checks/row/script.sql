{#- The runner has run the program, and loaded the lines that it failed into the batch's `answers` table. -#}
{% macro dq_check_script(column, rule) %}
    {% set scope, line = rule.scope, rule.flag ~ '_line' %}
    {{ return(dqrun._test(
        rule, 'accepted by the script ' ~ rule.check_value, line ~ ' is null',
        shown=none if rule.columns else dqrun._label_of(scope.columns or []),
        joins=['(select line as ' ~ line ~ ' from ' ~ dqrun._work_table(scope.batch, 'answers') ~ ' where rule_id = '
            ~ rule.id ~ ') as refused_' ~ rule.id ~ ' on ' ~ line ~ ' = _dq_line'],
        errors=[
            ('check_name', 'a script runs only under the dqrun command, not in plain dbt. '
                ~ 'Use `dqrun check` or a feed, or write the rule as an expression.') if scope.scripts is none,
            ('check_value', 'dqrun.yml has no script "' ~ rule.check_value ~ '". Declare it there under `scripts:`.')
                if scope.scripts is not none and rule.check_value not in scope.scripts,
        ]
    )) }}
{% endmacro %}

{#- For each script rule, the select of the rows to send. It leaves an empty `answers` table for the runner to fill. -#}
{% macro _script_questions(cells, scope) %}
    {% set questions, answers = [], dqrun._work_table(scope.batch, 'answers') %}
    {% for rule in dqrun._runnable_rules(cells, scope) if rule.check_name == 'script' %}
        {% set columns = rule.columns or scope.columns %}
        {% set texts = [] %}
        {% for column in columns %}{% do texts.append(column.text ~ ' as c' ~ loop.index) %}{% endfor %}
        {% do questions.append({
            'rule_id': rule.id, 'rule_name': rule.rule_name, 'script': rule.check_value,
            'names': columns | map(attribute='name') | list, 'answers': answers | string,
            'sql': 'select _dq_line, ' ~ texts | join(', ') ~ ' from ' ~ dqrun._rows_in_scope(rule)
                ~ ' order by _dq_line',
        }) %}
    {% endfor %}
    {% do dqrun._drop_table(answers) %}
    {% do dqrun._create_table(answers, {'columns': {'rule_id': 'integer', 'line': 'integer'}}) %}
    {{ return(questions) }}
{% endmacro %}

{#- Answers are matched to rows by number, which a table has only once it is copied. -#}
{% macro _numbered_for_scripts(cells, scope) %}
    {% if scope.scripts is none or not dqrun._using_check(cells, 'script') %}{{ return(scope) }}{% endif %}
    {% set copy = dqrun._work_table(scope.batch, 'stage') %}
    {% do dqrun._drop_table(copy) %}
    {% set names = scope.stored_columns | reject('sameas', scope.line) | map(attribute='sql') | join(', ') %}
    {% set line = 'row_number() over (order by ' ~ dqrun._order_by(scope.order or scope.columns[:1])
        ~ ') as _dq_line' %}
    {% do dqrun._create_table_as(copy, 'select ' ~ names ~ ', ' ~ line ~ ' from ' ~ scope.rows, durable=false) %}
    {% set key = scope.key | reject('sameas', scope.line) | map(attribute='name') | list %}
    {{ return(dqrun._scope(scope.batch, copy | string, dqrun._columns_of(copy), dict(scope, key=key, is_copy=true))) }}
{% endmacro %}
