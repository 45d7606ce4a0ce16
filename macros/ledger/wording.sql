{#- What dbt's log says about a batch. -#}

{#- Fails with the message alone. dbt calls the usual error a Compilation Error, and prints the macro stack after it.
    The runner needs the usual one, to tell dqrun's messages from the warehouse's. dbt 2 has no other. -#}
{% macro _stop(message) %}
    {% do dqrun._fail(message) if dq_process is defined or not dqrun._is_dbt_1()
        else exceptions.raise_database_error(dqrun._printable_lines(message)) %}
{% endmacro %}

{#- Where warnings are errors, dbt 2 would go on, and fail the model only after it has published. -#}
{% macro _warn(message) %}
    {% set options = {} if dqrun._is_dbt_1() else invocation_args_dict.warn_error_options %}
    {% set is_error = options and options.error | select('in', ['all', '*', 'JinjaLogWarning']) | list
        and 'JinjaLogWarning' not in options.warn + options.silence %}
    {% do dqrun._stop(message) if is_error else exceptions.warn(message) %}
{% endmacro %}

{#- `known` are the batch's summaries, where the caller has them and no override can bear on them. -#}
{% macro _report(batch, known=none) %}
    {% set summaries = known or dqrun._summaries(batch) %}
    {% set any_failure = summaries | selectattr('verdict', 'eq', 'F') | list %}
    {% set blocking = summaries | selectattr('is_blocking') | map(attribute='rule_id') | list %}
    {% set beyond = {} %}
    {% for override in (dqrun._standing_overrides(batch) if blocking and batch.kind == 'GATE' else [])
        if override.rule_id in blocking %}
        {% do beyond.update({override.rule_id: dict(dqrun._failures_beyond(override, batch, 5), override=override)}) %}
    {% endfor %}
    {{ return({
        'summaries': summaries,
        'records': dqrun._failing_records([batch.batch_id], 5) if any_failure else [],
        'beyond_override': beyond,
    }) }}
{% endmacro %}

{#- How people name rules: a dbt test by its name, where that can be pasted, and any other by its id. -#}
{% macro _handles_of(summaries) %}
    {% set handles = [] %}
    {% for each in summaries %}
        {% set is_named = each.check_name == 'dbt_test' and dqrun._fullmatch('[A-Za-z]\\w*_\\w*', each.rule_name) %}
        {% do handles.append(each.rule_name if is_named else each.rule_id) %}
    {% endfor %}
    {{ return(handles) }}
{% endmacro %}

{% macro _word_samples(records) %}
    {% set samples = [] %}
    {% for record in records %}
        {% set value = 'NULL' if record.data_value is none else dqrun._example(record.data_value, 80) %}
        {% do samples.append(record.row_identifier ~ ': ' ~ value) %}
    {% endfor %}
    {{ return(samples | join('; ')) }}
{% endmacro %}

{#- A failing value, cut to about a length. Any of its columns may be at fault, so each keeps its start and its end.
    They are written a|b, or by an expression as a=1, b=2. dqrun/_wording.py does the same for the runner. -#}
{% macro _example(value, limit) %}
    {% if value | length <= limit %}{{ return(value) }}{% endif %}
    {% set named = modules.re.split(', (?=[^=,]{1,64}=)', value) %}
    {% set parts = named if named[1:] else value.split('|') %}
    {% set parts = [value] if parts | length > 20 else parts %}
    {% set room, cut = [40, limit // parts | length] | max, [] %}
    {% for part in parts %}
        {% do cut.append(part if part | length <= room
            else part[:room - room // 3 - 3] ~ '...' ~ part[part | length - room // 3:]) %}
    {% endfor %}
    {{ return((', ' if named[1:] else '|').join(cut)) }}
{% endmacro %}

{% macro _word_beyond_override(beyond, summary) %}
    {% set start = 'The override of batch ' ~ beyond.override.batch_id ~ ' does not cover this' %}
    {% if not beyond.total %}
        {{ return(start ~ ': the rule, its bounds or the data that fails it has changed since.') }}
    {% endif %}
    {{ return(start ~ '. New or changed failures' ~ (', of those stored' if summary.is_capped else '')
        ~ ' (' ~ beyond.total ~ '): ' ~ dqrun._word_samples(beyond.rows)) }}
{% endmacro %}

{% macro _word_rule(summary, report) %}
    {% set records = report.records
        | selectattr('rule_id', 'eq', summary.rule_id) | selectattr('step', 'eq', summary.step) %}
    {% set samples, beyond = dqrun._word_samples(records), report.beyond_override.get(summary.rule_id) %}
    {% set lines = [
        'Rule ' ~ summary.rule_id ~ ' (' ~ summary.rule_name ~ ', ' ~ summary.rule_type_code ~ ') '
            ~ {'P': 'passed', 'F': 'failed', 'O': 'is overridden'}[summary.current_verdict]
            ~ ': ' ~ summary.fail_count ~ ' failed, ' ~ summary.pass_count ~ ' passed.',
        'Expected' ~ (' of ' ~ summary.data_name if summary.data_name else '') ~ ': '
            ~ summary.expected_value | truncate(200, true) if summary.expected_value,
        'Actual: ' ~ summary.actual_value | truncate(400, true) if summary.actual_value is not none,
        'For example: ' ~ samples if samples,
        dqrun._word_beyond_override(beyond, summary) if beyond,
        'If this is the new normal: ' ~ dqrun._word_decision('accept', dqrun._word_rules(summary, [summary])) | trim
            if summary.current_verdict == 'F' and summary.check_name in dqrun._learning_checks(),
    ] %}
    {{ return('  ' ~ dqrun._printable_each(lines | select) | join('\n    ')) }}
{% endmacro %}

{% macro _word_left_out(batch) %}
    {{ return(dqrun._printable(
        batch.left_out_reason ~ '.' if batch.left_out_reason.startswith(batch.rules_left_out ~ ' left to dbt')
        else dqrun._counted(batch.rules_left_out, 'active rule') ~ ' of ' ~ batch.data_source ~ ' left out: '
            ~ batch.left_out_reason ~ '.'
    )) }}
{% endmacro %}

{% macro _word_failed_rules(report) %}
    {% set lines = [] %}
    {% for summary in report.summaries if summary.current_verdict != 'P' %}
        {% do lines.append(dqrun._word_rule(summary, report)) %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}

{% macro _word_builds(batch) %}
    {{ return('It is the same failure in ' ~ batch.builds ~ ' builds, since batch ' ~ batch.first_batch_id ~ '.'
        if batch.get('builds') else none) }}
{% endmacro %}

{% macro _word_awaiting(batch) %}
    {% if dqrun._stored_format() < 2 %}{{ return([]) }}{% endif %}
    {% set lines = [] %}
    {% for asked in dqrun._query('select * from ' ~ dqrun._awaiting_actions() ~ ' as awaiting where item_id = '
        ~ dqrun.literal(dqrun._item_id(batch))) %}
        {% do lines.append(dqrun._printable('Rule ' ~ asked.rule_id ~ ' takes two people. ' ~ asked.given_name
            ~ ' has agreed' ~ (' to the quarantine' if asked.action_code == 'SET_ASIDE' else '')
            ~ ', and a second person must repeat that.')) %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}

{% macro _word_closed_gate(batch, report) %}
    {% set heading = 'The gate of ' ~ batch.model_name ~ ' is closed, and nothing was published. '
        ~ 'Batch ' ~ batch.batch_id ~ ' is held. ' ~ dqrun._printable(batch.reason)
        ~ (' ' ~ dqrun._word_builds(batch) if batch.builds else '') %}
    {% set lines = [heading] + dqrun._word_failed_rules(report) + dqrun._word_next_steps(batch, report) %}
    {{ return((lines + ['dqrun_result: ' ~ dqrun._result_json(batch, report)]) | join('\n')) }}
{% endmacro %}

{#- Of a model that fails, dbt keeps only the message in run_results.json. -#}
{% macro _result_json(batch, report) %}
    {% set failed = [] %}
    {% for each in report.summaries if each.current_verdict != 'P' %}
        {% do failed.append({
            'rule_id': each.rule_id | int, 'rule_name': each.rule_name, 'verdict': each.current_verdict,
            'blocking': true if each.is_blocking else false, 'fail_count': each.fail_count | int,
        }) %}
    {% endfor %}
    {{ return(dqrun._ascii_json({
        'batch_id': batch.batch_id, 'state': batch.state, 'rows_received': batch.rows_received,
        'rules_passed': report.summaries | length - failed | length, 'failures': failed,
    })) }}
{% endmacro %}

{% macro _word_next_steps(batch, report) %}
    {% set blocking, of_rows = report.summaries | selectattr('is_blocking') | list, [] %}
    {% for each in blocking if dqrun._is_row_rule(each) and dqrun._leaves_rows(each, batch) %}
        {% do of_rows.append(each) %}
    {% endfor %}
    {% set go_on = dqrun._word_command(
        'dbt build --select ' ~ batch.model_name ~ '+' if batch.kind == 'GATE' else 'dqrun resume ' ~ batch.batch_id
    ) %}
    {% if batch.abandon_only or blocking | selectattr('override_policy_code', 'eq', 'NEVER') | list %}
        {{ return([
            'This cannot be overridden. Correct the data or the rules and try again, or give the batch up:',
            dqrun._word_decision('abandon', 'batch_id: ' ~ batch.batch_id),
        ]) }}
    {% elif blocking %}
        {{ return([
            'Correct the data and try again, or accept this failure:',
            dqrun._word_decision('override', dqrun._word_rules(batch, blocking)),
            go_on,
        ] + ([
            'To put the failing rows in quarantine and publish the rest, add `quarantine: true` to those arguments'
            ~ ('' if of_rows == blocking else ', with only rule ' ~ dqrun._handles_of(of_rows) | join(', ')) ~ '.'
        ] if of_rows else [])) }}
    {% endif %}
    {{ return(['No rule blocks it any more. Next' ~ (' (not `dbt retry`, which would repeat this operation):'
        if batch.kind == 'GATE' else ':'), go_on]) }}
{% endmacro %}

{% macro _word_rules(batch, summaries) %}
    {% set handles = dqrun._handles_of(summaries) | unique | join(', ') %}
    {{ return('batch_id: ' ~ batch.batch_id ~ ', rule_ids: [' ~ handles ~ ']') }}
{% endmacro %}

{#- Double quotes outside and single ones inside are the one spelling that sh, cmd.exe and PowerShell read alike. -#}
{% macro _word_decision(operation, arguments) %}
    {% set yaml = '{' ~ arguments ~ ", reason: 'WHY', by: 'YOUR NAME'}" %}
    {{ return(dqrun._word_command('dbt run-operation dqrun.' ~ operation ~ ' --args "' ~ yaml ~ '"')) }}
{% endmacro %}

{#- A command to paste, aimed at the same target as this one. -#}
{% macro _word_command(command) %}
    {% set name = target.name if dqrun._fullmatch('[A-Za-z0-9_-]+', target.name) else '"' ~ target.name ~ '"' %}
    {{ return('  ' ~ command ~ (' --target ' ~ name if invocation_args_dict.get('target') else '')) }}
{% endmacro %}
