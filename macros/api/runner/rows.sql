{#- Rules on rows. The first two give a job, {cells, scope, has_scripts}, whose cells and scope the others take. -#}

{% macro _api_begin_check(data_source, name, tables, date, options) %}
    {% set job = dqrun._begin_check(data_source, name, tables, date, options) %}
    {{ return(dqrun._job(job.cells, job.scope)) }}
{% endmacro %}

{#- A batch's rows, and the rules that it started with. For an export, `copy` is a batch that only names the work
    tables; where a feed's batch has no stage left, the runner has staged its rows under that. -#}
{% macro _api_rows_of(batch, options, copy, feed=none, cells=none) %}
    {% set options = dict(options, control=dqrun._stored_control(batch)) %}
    {% if not feed %}
        {% set plan = dqrun._plan_of(batch) %}
        {{ return(dqrun._job(plan.cells, dqrun._export_scope(batch, copy, plan, options))) }}
    {% endif %}
    {% set has_no_stage = batch.progress == 'DONE' or batch.state == 'ERROR' and batch.abandon_only %}
    {% set scope = dqrun._feed_scope(copy if has_no_stage else batch, feed, options, staged=true) %}
    {% set at_post_stage = dqrun._at_step(cells, 'POST_STAGE') %}
    {{ return(dqrun._job(at_post_stage, dict(scope, batch=copy or batch))) }}
{% endmacro %}

{% macro _job(cells, scope) %}
    {{ return({'cells': cells, 'scope': scope, 'has_scripts': dqrun._using_check(cells, 'script') | length > 0}) }}
{% endmacro %}

{% macro _api_ask_scripts(cells, scope) %}{{ return(dqrun._script_questions(cells, scope)) }}{% endmacro %}

{#- Returns the batch. A trial stores nothing: it is how the runner finds the rule whose SQL fails on the data. -#}
{% macro _api_judge_rows(cells, scope, is_trial=false) %}
    {% if is_trial %}
        {% do dqrun._clear_for_measuring(scope.batch) if not dqrun._has_transactions() %}
        {% do dqrun._measure(dqrun._runnable_rules(cells, scope), scope) %}
        {{ return(scope.batch) }}
    {% endif %}
    {{ return(dqrun._judge_stage(cells, scope) if scope.batch.kind == 'FEED' else dqrun._finish_check(cells, scope)) }}
{% endmacro %}

{% macro _api_learn(data_source, name, tables, feeds, asked) %}
    {{ return(dqrun._fill_history(data_source, name, tables, feeds, asked)) }}
{% endmacro %}

{% macro _api_export(batch, cells, scope, style, only_invalid, marker, mask) %}
    {{ return(dqrun._export_select(batch, cells, scope, style, only_invalid, marker, mask)) }}
{% endmacro %}
