{% macro learn(data_source, relation, date_column, days=91, lag_days=0, cumulative=false, date=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do dqrun._require_selftest() %}
    {% set tables = dqrun._read_rule_tables() %}
    {% do dqrun._ensure_ledger() %}
    {% set learnt = dqrun._api_learn(data_source, relation, tables, {}, {
        'date_column': date_column, 'days': days, 'lag_days': lag_days, 'cumulative': cumulative, 'date': date,
    }) %}
    {% do log(dqrun._printable_each(learnt.lines) | join('\n'), info=true) %}
    {% do dqrun._end_operation() %}
{% endmacro %}
