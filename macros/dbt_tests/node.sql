{#- What a test's own node runs, where the project's get_test_sql calls this. A test that its gate's scan has just
    judged reports that result, and one that was overridden warns where it would fail. Any other runs again, since its
    SQL may depend on the model's name, which the stage does not have. -#}
{% macro get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}
    {% set usual = dbt.get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}
    {% set gate = graph.nodes.get(model.get('attached_node') or '') if execute else none %}
    {% set is_rule = gate and gate.config.materialized == 'dq_gate' and dqrun._settings_of(gate).tests %}
    {% if not is_rule or dqrun._is_empty_run() %}{{ return(usual) }}{% endif %}
    {% set judged = dqrun._just_passed(gate) or dqrun._published_result(gate) %}
    {% if not judged or judged.get('sets_aside') %}{{ return(usual) }}{% endif %}

    {% set has_post_hooks = gate.config.get('post-hook') or gate.config.get('post_hook') %}
    {% if judged.process_id == invocation_id and judged.rule_script_text == dqrun._in_the_scan()
        and not has_post_hooks %}
        {{ return('select ' ~ judged.fail_count ~ ' as failures, ' ~ (judged.verdict == 'F') | lower
            ~ ' as should_warn, false as should_error') }}
    {% endif %}
    {{ return(usual if not judged.override_id
        else 'select failures, should_warn or should_error as should_warn, should_error and abs(failures) <> '
        ~ judged.fail_count ~ ' as should_error from (\n' ~ usual ~ '\n) as tested') }}
{% endmacro %}

{#- The threads of dbt 1 share `graph`, so a gate can spare each of its tests two queries of the ledger. -#}
{% macro _note_passed_tests(summaries) %}
    {% set passed = {} %}
    {% for summary in summaries if summary.check_name == 'dbt_test' and summary.verdict == 'P' %}
        {% do passed.update({summary.rule_id: {
            'verdict': 'P', 'fail_count': summary.fail_count, 'override_id': none, 'process_id': summary.process_id,
            'rule_script_text': summary.rule_script_text,
        }}) %}
    {% endfor %}
    {% do graph.update({dqrun._passed_key(model): passed}) if passed and dqrun._is_dbt_1() %}
{% endmacro %}

{% macro _just_passed(gate) %}
    {{ return(graph.get(dqrun._passed_key(gate), {}).get(dqrun._test_id(model.name)) if dqrun._is_dbt_1() else none) }}
{% endmacro %}

{% macro _passed_key(gate) %}{{ return('dqrun_passed ' ~ invocation_id ~ ' ' ~ gate.unique_id) }}{% endmacro %}

{#- This test's summary in the batch that the gate published last, or none. -#}
{% macro _published_result(gate) %}
    {% if dqrun._awaits_selftest() or 'sets_aside' not in dqrun._describe(dqrun._ledger('override'))
        | map(attribute='name') | list %}
        {{ return(none) }}
    {% endif %}
    {% set sql %}
        select fail_count, verdict, override_id, process_id, rule_script_text, sets_aside
        from {{ dqrun._current_summaries(may_lapse=false) }} as summaries
        left join (select override_id, sets_aside from {{ dqrun._ledger('override') }}) as given using (override_id)
        where rule_id in ({{ dqrun._test_id(model.name) }}, {{ dqrun._test_id(model.unique_id) }}) and batch_id in (
            select batch_id from (
                select batch_id from {{ dqrun._ledger('batch') }}
                where state = 'PUBLISHED' and relation_name = {{ dqrun.literal(dqrun._own_relation(gate) | string) }}
                order by recorded_at desc limit 1
            ) as latest
        )
    {% endset %}
    {% set found = dqrun._query(sql) %}
    {{ return(found[0] if found else none) }}
{% endmacro %}
