{% macro check(data_source, relation, key=none, date=none, control=none, statistics=false) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% do dqrun._require_selftest() %}
    {% set tables = dqrun._read_rule_tables() %}
    {% do dqrun._ensure_ledger() %}
    {% set options = {'key': key, 'statistics': statistics, 'control': control} %}
    {% set job = dqrun._begin_check(data_source, relation, tables, date, options) %}
    {% set batch = dqrun._finish_check(job.cells, job.scope) %}
    {% set heading = 'Batch ' ~ batch.batch_id ~ ' ' ~ batch.state ~ ': ' ~ batch.rows_received ~ ' rows of '
        ~ relation ~ ' checked.' %}
    {% set lines = [dqrun._printable(heading)] + ([dqrun._word_left_out(batch)] if batch.rules_left_out else [])
        + dqrun._word_failed_rules(dqrun._report(batch)) %}
    {% if batch.state == 'FAILED' %}{% do dqrun._stop(lines | join('\n')) %}{% endif %}
    {% do log(lines | join('\n'), info=true) %}
    {% do dqrun._end_operation() %}
{% endmacro %}
