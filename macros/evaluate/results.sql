{#- Stores a step's result rows, then its summaries. Results are seen only through their summary, so on a warehouse
    without transactions a step that died half way shows nothing. -#}
{% macro _store_results(rules, scope, revision) %}
    {% set batch = scope.batch %}
    {% set cap = dqrun._result_cap() %}
    {% set common = dict(dqrun._process(), batch_id=batch.batch_id, data_source=batch.data_source, revision=revision,
        partition_id=dqrun._partition_of(batch), recorded_at=dqrun._now()) %}
    {% set summaries, single_rows, records, stored_together = [], [], [], [] %}
    {% set expands_rows = dqrun._expands_rows() %}
    {% for rule in rules %}
        {% set summary = dict(rule, rule_id=rule.id, expected_value=rule.expected, is_capped=false, stored_count=0, **common) %}
        {% for cell in ('check_value', 'min_value', 'max_value') %}{% do summary.update({cell: rule.cells.get(cell)}) %}{% endfor %}
        {% do summary.update(table_name=rule.table_name or batch.table_name) %}
        {% if rule.rule_level_code == 'COLUMN' %}
            {% set wanted = (rule.get('failed_findings', rule.fail_count) if rule.write != 'P' else 0)
                + (rule.get('passed_findings', rule.pass_count) if rule.write != 'F' else 0) %}
            {% do summary.update(stored_count=[wanted, cap] | min, is_capped=wanted > cap) %}
            {% set limit = summary.stored_count if wanted > cap or rule.get('is_read_in_place') else none %}
            {% if summary.stored_count and expands_rows and limit is none and rule.about.kind == 'row' and rule.write == 'F' %}
                {% do stored_together.append(rule) %}
            {% elif summary.stored_count %}
                {% do records.append(dqrun._records_of(rule, limit)) %}
            {% endif %}
        {% elif rule.write in ('E', rule.verdict) %}
            {% do summary.update(stored_count=1) %}
            {% do single_rows.append({'rule_id': rule.id, 'result_number': 0, 'row_identifier': '0',
                'data_value': rule.get('actual_value'), 'outcome': rule.verdict}) %}
        {% endif %}
        {% do summaries.append(summary) %}
    {% endfor %}

    {% if stored_together %}{% do records.append(dqrun._failures_of(stored_together, scope)) %}{% endif %}
    {% if single_rows %}
        {% do records.append(dqrun._select_values(
            {'rule_id': 'integer', 'result_number': 'integer', 'row_identifier': 'text', 'data_value': 'text', 'outcome': 'text'}, single_rows
        )) %}
    {% endif %}
    {% set labels = dqrun._literals([batch.batch_id, rules[0].step, common.partition_id]) %}
    {% set of_step = 'batch_id = ' ~ labels[0] ~ ' and step = ' ~ labels[1] ~ ' and revision = ' ~ revision %}
    {% if records %}
        {% set sql -%}
select {{ labels[0] }}, rule_id, {{ labels[1] }}, {{ revision }}, result_number, row_identifier, data_value, outcome, {{ labels[2] }}
from (
{{ records | join('\nunion all\n') }}
) as records
        {%- endset %}
        {% do dqrun._append_select('result', sql, of_step) %}
    {% endif %}
    {% do dqrun._append_select('summary', dqrun._select_values(dqrun._ledger_tables().summary.columns, summaries), of_step) %}
{% endmacro %}

{% macro _result_cap() %}
    {% set cap = var('dq_result_cap', 10000) %}
    {% if not dqrun._fullmatch('[0-9]{1,15}', cap | string) %}
        {% do dqrun._fail('The var dq_result_cap is "' ~ cap ~ '". Set it to a whole number of records.') %}
    {% endif %}
    {{ return(cap | int) }}
{% endmacro %}

{#- The pivot of one rule's records into result rows: failures first, then in key order. -#}
{% macro _records_of(rule, limit) %}
    {% set scope = rule.scope %}
    {% if rule.about.kind == 'row' %}
        {% set flag, outcome, rows = rule.flag, rule.outcome, dqrun._rows_with_flags([rule], scope) ~ ' where' %}
        {% set identifier, value, order = dqrun._row_identifier(scope), dqrun._shown_value(rule), dqrun._order_by(scope.order) %}
        {#- With `*`, planning takes as long as the square of the number of rules. -#}
        {% set needed = scope.order + rule.columns if scope.key and not rule.get('shown') else scope.stored_columns %}
        {% set columns = (needed | map(attribute='sql') | unique(case_sensitive=true) | list + [outcome ~ ' as ' ~ flag]) | join(', ') %}
    {% else %}
        {% set flag, outcome, rows = 'failed', 'failed', dqrun._work_table(scope.batch, 'findings') ~ ' where rule_id = ' ~ rule.id ~ ' and' %}
        {% set identifier, value, order, columns = 'row_identifier', 'data_value', dqrun._natural_order(), '*' %}
    {% endif %}
    {% set order = [flag ~ ' desc' if rule.write == 'E', order] | select | join(', ') %}
    {% set sql -%}
select
    cast({{ rule.id }} as bigint) as rule_id, row_number() over (order by {{ order or flag }}) as result_number,
    {{ identifier }} as row_identifier, {{ value }} as data_value, case when {{ flag }} = 1 then 'F' else 'P' end as outcome
from (
    select {{ columns }} from {{ rows }} {{ outcome }} {{ {'F': '= 1', 'P': '= 0', 'E': 'is not null'}[rule.write] }}
    {{- ' order by ' ~ order if limit is not none and order }}{{ ' limit ' ~ limit if limit is not none }}
) as records_{{ rule.id }}
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}

{#- What _records_of gives for each of these row rules, which store all their failures and nothing else, in one pass. -#}
{% macro _failures_of(rules, scope) %}
    {% set cases = [] %}
    {% for rule in rules %}
        {% do cases.append({'when': rule.outcome ~ ' = 1', 'values': ['cast(' ~ rule.id ~ ' as bigint)', dqrun._shown_value(rule)]}) %}
    {% endfor %}
    {% set sql -%}
select
    _dq_failed as rule_id,
    row_number() over (partition by _dq_failed order by {{ dqrun._order_by(scope.order) or '_dq_failed' }}) as result_number,
    {{ dqrun._row_identifier(scope) }} as row_identifier, _dq_value as data_value, 'F' as outcome
from {{ dqrun._rows_with_flags(rules, scope) }}
{{ dqrun._expand(['_dq_failed', '_dq_value'], cases) }}
where {{ dqrun._any_failed(rules) }}
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}

{% macro _row_identifier(scope) %}
    {{ return(dqrun._label_of(scope.key) if scope.key else 'substr(md5(' ~ dqrun._spelling_of(dqrun._identity_of(scope)) ~ '), 1, 16)') }}
{% endmacro %}

{% macro _shown_value(rule) %}{{ return(rule.get('shown') or dqrun._label_of(rule.columns)) }}{% endmacro %}
