{#- Stores a step's result rows, then its summaries. Results are seen only through their summary, so on a warehouse
    without transactions a step that died half way shows nothing. -#}
{% macro _store_results(rules, scope, revision) %}
    {% set batch = scope.batch %}
    {% set cap = dqrun._result_cap() %}
    {% set common = dict(dqrun._process(), batch_id=batch.batch_id, data_source=batch.data_source, revision=revision,
        partition_id=dqrun._partition_of(batch), recorded_at=dqrun._now()) %}
    {% set summaries, single_rows, records = [], [], [] %}
    {% for rule in rules %}
        {% set summary = dict(rule, rule_id=rule.id, expected_value=rule.expected, is_capped=false, stored_count=0, **common) %}
        {% for cell in ('check_value', 'min_value', 'max_value') %}{% do summary.update({cell: rule.cells.get(cell)}) %}{% endfor %}
        {% do summary.update(table_name=rule.table_name or batch.table_name) %}
        {% if rule.rule_level_code == 'COLUMN' %}
            {% set wanted = (rule.get('failed_findings', rule.fail_count) if rule.write != 'P' else 0)
                + (rule.get('passed_findings', rule.pass_count) if rule.write != 'F' else 0) %}
            {% do summary.update(stored_count=[wanted, cap] | min, is_capped=wanted > cap) %}
            {% if summary.stored_count %}
                {% do records.append(dqrun._records_of(rule, summary.stored_count if wanted > cap or rule.get('is_read_in_place') else none)) %}
            {% endif %}
        {% elif rule.write in ('E', rule.verdict) %}
            {% do summary.update(stored_count=1) %}
            {% do single_rows.append({'rule_id': rule.id, 'result_number': 0, 'row_identifier': '0',
                'data_value': rule.get('actual_value'), 'outcome': rule.verdict}) %}
        {% endif %}
        {% do summaries.append(summary) %}
    {% endfor %}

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
    {% if not modules.re.fullmatch('[0-9]{1,15}', cap | string) %}
        {% do dqrun._fail('The var dq_result_cap is "' ~ cap ~ '". Set it to a whole number of records.') %}
    {% endif %}
    {{ return(cap | int) }}
{% endmacro %}

{#- The pivot of one rule's records into result rows: failures first, then in key order. -#}
{% macro _records_of(rule, limit) %}
    {% set scope = rule.scope %}
    {% if rule.about.kind == 'row' %}
        {% set flag, rows = rule.flag, dqrun._rows_with_flags([rule], scope) ~ ' where' %}
        {% set identifier = dqrun._label_of(scope.key) if scope.key else 'substr(md5(' ~ dqrun._signature_of(scope.columns) ~ '), 1, 16)' %}
        {% set value = rule.get('shown') or dqrun._label_of(rule.columns) %}
        {% set order = dqrun._order_by(scope.order) %}
        {#- With `*`, planning takes as long as the square of the number of rules. -#}
        {% set needed = scope.order + rule.columns if scope.key and not rule.get('shown') else scope.stored_columns %}
        {% set columns = (needed | map(attribute='sql') | unique(case_sensitive=true) | list + [flag]) | join(', ') %}
    {% else %}
        {% set flag, rows = 'failed', dqrun._work_table(scope.batch, 'findings') ~ ' where rule_id = ' ~ rule.id ~ ' and' %}
        {% set identifier, value, order, columns = 'row_identifier', 'data_value', dqrun._natural_order(), '*' %}
    {% endif %}
    {% set order = [flag ~ ' desc' if rule.write == 'E', order] | select | join(', ') %}
    {% set sql -%}
select
    cast({{ rule.id }} as bigint) as rule_id, row_number() over (order by {{ order or flag }}) as result_number,
    {{ identifier }} as row_identifier, {{ value }} as data_value, case when {{ flag }} = 1 then 'F' else 'P' end as outcome
from (
    select {{ columns }} from {{ rows }} {{ flag }} {{ {'F': '= 1', 'P': '= 0', 'E': 'is not null'}[rule.write] }}
    {{- ' order by ' ~ order if limit is not none and order }}{{ ' limit ' ~ limit if limit is not none }}
) as records_{{ rule.id }}
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}
