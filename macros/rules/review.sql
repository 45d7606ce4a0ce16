{#- What `dqrun lint` and `dqrun rules` show: the rules prepared as a run would prepare them, on no data.

    options.feeds     as for _scope; none when dqrun.yml cannot be read
    options.layouts   {feed: what _feed_scope takes, with `at`, `has_control` and `control_fields`}; no `columns` if it has a fault
    options.scripts   the names of the scripts; none when dqrun.yml cannot be read
    options.offline   false to have the warehouse try the SQL, and say which columns a built gate has
    options.describe  whether to put each rule into words and SQL

    Returns {faults, notes, places}. A place is a feed, a gate, or a data source that has neither. -#}
{% macro _review_rules(tables, options) %}
    {% set assigned = dqrun._assignments(tables) %}
    {% set checked = var('dq_checked_sources', []) or [] %}
    {% set review = dict(options,
        faults=assigned.faults, notes=[], places=[], feeds=options.feeds or {}, knows_feeds=options.feeds is not none,
        scripts=options.scripts if options.scripts is not none else assigned.cells | map(attribute='check_value') | select | list,
        checked=([checked] if checked is string else checked) | map('lower') | list,
    ) %}
    {% set by_source = {} %}
    {% for cells in assigned.cells %}{% do by_source.setdefault(cells['data_quality_data_source_code'].lower(), []).append(cells) %}{% endfor %}

    {% set scopes = dqrun._feed_scopes(review) + dqrun._gate_scopes(review) %}
    {% for scope in scopes %}
        {% set batch = scope.batch %}
        {% set own = by_source.get(batch.data_source.lower(), []) %}
        {% set selected = dqrun._select_rules(batch, own, review.feeds) %}
        {% set cells = selected.cells %}
        {% do review.faults.extend(selected.faults) %}
        {% if not cells and assigned.is_whole and review.knows_feeds %}
            {% do review.faults.append({'rule_id': none, 'at': scope.at, 'message': dqrun._no_active_rule(selected.batch)}) %}
        {% endif %}
        {% do dqrun._note_table_labels(dqrun._review_place(cells, scope, review), batch, review) %}
    {% endfor %}
    {% for source, own in by_source.items() %}{% do dqrun._review_unplaced(source, own, scopes, review) %}{% endfor %}
    {% do dqrun._review_unassigned(assigned, tables, review) %}
    {{ return({'faults': review.faults, 'notes': review.notes, 'places': review.places}) }}
{% endmacro %}

{% macro _review_place(cells, scope, review) %}
    {% set rules = dqrun._prepare_rules(cells, scope) %}
    {% if scope.get('control_fields') %}{% do dqrun._require_trailer_fields(rules, scope) %}{% endif %}
    {% set described = [] %}
    {% for rule in rules %}
        {% if review.describe %}{% do described.append(dqrun._describe_rule(rule)) %}{% endif %}
        {% do dqrun._question_verdict(rule, review) %}
    {% endfor %}
    {% do review.faults.extend(dqrun._faults_of(rules)) %}
    {% set batch = scope.batch %}
    {% do review.places.append({
        'kind': batch.kind | lower, 'name': batch.feed_name or batch.model_name, 'data_source': batch.data_source, 'rules': described,
    }) %}
    {{ return(rules) }}
{% endmacro %}

{#- Active rules that no feed or gate would run. -#}
{% macro _review_unplaced(source, own, scopes, review) %}
    {% set batches = scopes | map(attribute='batch') | list %}
    {% set kinds = [] %}
    {% for batch in batches if batch.data_source.lower() == source %}{% do kinds.append(batch.kind) %}{% endfor %}
    {% if 'FEED' in kinds %}{{ return(none) }}{% endif %}
    {% set name = own[0].data_quality_data_source_code %}
    {% set unplaced = own | selectattr('rule_process_step_code', 'eq', 'PRE_STAGE') | list if kinds else own %}
    {% set rules = dqrun._review_place(unplaced, dqrun._unknown_table_scope(name, review), review) if unplaced else [] %}
    {% if not review.knows_feeds %}{{ return(none) }}{% endif %}

    {% if kinds or source in review.checked %}
        {% for rule in rules if rule.step == 'PRE_STAGE' %}
            {% do dqrun._remark(review.faults, rule, 'rule_process_step_code', 'only a feed has a PRE_STAGE, and data source "' ~ name
                ~ '" has no feed, so the rule never runs. Use POST_STAGE, or set its status to I.') %}
        {% endfor %}
    {% else %}
        {% set known = batches | map(attribute='data_source') | unique | join(', ') %}
        {% do review.faults.append({'rule_id': rules[0].id, 'at': own[0].get('_execute_at'), 'message':
            'No feed or gate has the data source "' ~ name ~ '", so none of them runs ' ~ ('rule ' if rules | length == 1 else 'rules ')
            ~ rules | map(attribute='id') | join(', ') ~ '. Correct data_quality_data_source_code' ~ (' (they have: ' ~ known ~ ')' if known else '')
            ~ '. If you run it with `dqrun check`, say so under vars in dbt_project.yml: dq_checked_sources: ['
            ~ tojson(name) ~ ']'}) %}
    {% endif %}
{% endmacro %}

{#- What a fault in one table would otherwise hide in the other, and the rules that nothing lists. -#}
{% macro _review_unassigned(assigned, tables, review) %}
    {% for row in assigned.active if assigned.rules is none %}
        {% set rule = dict(row, id=row.data_quality_rule_id, cells=row, faults=[]) %}
        {% do dqrun._parse_verdict(rule) %}
        {% do review.faults.extend(rule.faults) %}
    {% endfor %}

    {% set id_pattern, status_by_id = dqrun._id_pattern(), {} %}
    {% for row in (tables.data_quality_rule_execute.rows if assigned.is_whole else []) %}
        {% set match = id_pattern.fullmatch(row['data_quality_rule_id'] or '') %}
        {% if match %}{% do status_by_id.setdefault(match.group(1) | int, []).append(row.get('rule_execute_status_code') | upper) %}{% endif %}
    {% endfor %}
    {% set active_ids = set(assigned.active | map(attribute='data_quality_rule_id') | list) %}
    {% set scope = dqrun._unknown_table_scope('', review) %}
    {% for id, copies in (assigned.rules or {}).items() if set(status_by_id.get(id, [])) != set(['I']) %}
        {% for row in copies[(1 if id in active_ids else 0):] %}
            {% set about = dqrun._describe_check(dqrun._check_name(row)) %}
            {% set rule = dqrun._prepare_rules([dict(row,
                data_quality_rule_id=id, rule_process_step_code=about.steps[0] if about else 'POST_STAGE', threshold_pass_percent=none
            )], scope)[0] %}
            {% do review.faults.extend(rule.faults) %}
            {% if assigned.is_whole and id not in status_by_id %}
                {% do dqrun._remark(review.notes, rule, 'data_quality_rule_id', 'no row of data_quality_rule_execute has this id, '
                    ~ 'so the rule never runs. Add one; with status I if that is meant.') %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}

{#- Codes and thresholds that are valid, and yet can hardly be meant. -#}
{% macro _question_verdict(rule, review) %}
    {% if rule.faults | selectattr('cell', 'in', ['rule_script_type_code', 'threshold_pass_percent']) | list %}{{ return(none) }}{% endif %}
    {% set threshold, written = rule.threshold_pass_percent | float, rule.cells.threshold_pass_percent or '' %}
    {% set setting = rule.rule_script_type_code ~ ' with the threshold ' ~ rule.threshold_pass_percent %}
    {% if not dqrun._passes_at(rule, 100) %}
        {% set meant_at_least = rule.operator in ('EQ', 'NE') and dqrun._passes_at(rule, threshold) %}
        {% do dqrun._fault(rule, 'threshold_pass_percent' if meant_at_least and written else 'rule_script_type_code', setting
            ~ ' fails perfect data, in which 100% of the rows pass. For "at least the threshold", use the code COMP_THRE_VAL_GE_P_' ~ rule.write ~ '.') %}
    {% elif 0 < threshold <= 1 and '%' not in written %}
        {% set meant = '%g' % (threshold * 100) %}
        {% do dqrun._fault(rule, 'threshold_pass_percent', written ~ ' means ' ~ written ~ '% of the rows, not ' ~ meant ~ '%. Write '
            ~ meant ~ '; or ' ~ written ~ '% if that is meant.') %}
    {% elif rule.is_gating and rule.rule_type_code != 'DROP' and dqrun._passes_at(rule, 0) and dqrun._passes_at(rule, threshold) %}
        {% do dqrun._remark(review.notes, rule, 'rule_script_type_code', setting ~ ' passes whatever the data, so the rule never holds a batch.') %}
    {% endif %}
{% endmacro %}

{% macro _passes_at(rule, percent) %}
    {% set holds = [percent] | select(rule.operator | lower, rule.threshold_pass_percent | float) | list | length > 0 %}
    {{ return(holds == (rule.verdict_if_true == 'P')) }}
{% endmacro %}

{% macro _note_table_labels(rules, batch, review) %}
    {% set own = dqrun._table_names_of(batch) %}
    {% set with_feeds = dqrun._declared_tables(batch.data_source, review.feeds) | sum(start=[]) %}
    {% for rule in rules if rule.step == 'POST_STAGE' and rule.table_name and rule.table_name.lower() not in own %}
        {% if rule.table_name.lower() in with_feeds %}
            {% do dqrun._remark(review.faults, rule, 'table_name', 'dbt does not read dqrun.yml, so it takes "'
                ~ rule.table_name ~ '" for a label, and runs the rule on ' ~ batch.table_name ~ ' too. '
                ~ dqrun._how_to_declare(rule.cells)) %}
        {% else %}
            {% do dqrun._remark(review.notes, rule, 'table_name', '"' ~ rule.table_name
                ~ '" matches no table of data source ' ~ batch.data_source
                ~ '. As that has only one, the name is a label, and the rule runs on ' ~ batch.table_name ~ '.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{#- A finding that is worded as a fault of the rule, but kept in another list. -#}
{% macro _remark(findings, rule, cell, message) %}{% do dqrun._fault(dict(rule, faults=findings), cell, message) %}{% endmacro %}
