{#- The ledger's format. It is private, but what it stored must open in every later release: add tables and columns,
    never change or remove one, and raise the version each time. -#}

{% macro _ledger_format() %}{{ return(2) }}{% endmacro %}

{% macro _ledger_tables() %}
    {{ return({
        'batch': {
            'unique': 'batch_id, event_number',
            'indexes': ['feed_name, file_name', 'file_hash', 'state', 'started_at'],
            'columns': {
                'batch_id': 'text', 'event_number': 'integer', 'kind': 'text', 'data_source': 'text',
                'feed_name': 'text', 'model_name': 'text', 'table_name': 'text', 'relation_name': 'text',
                'file_name': 'text', 'file_hash': 'text', 'processing_date': 'date',
                'state': 'text', 'progress': 'text', 'attempts': 'integer', 'reason': 'text', 'abandon_only': 'boolean',
                'rows_received': 'integer', 'rows_published': 'integer', 'rows_quarantined': 'integer',
                'rows_rejected': 'integer', 'rules_left_out': 'integer', 'left_out_reason': 'text',
                'process_id': 'text', 'process_name': 'text', 'user_name': 'text',
                'started_at': 'timestamp', 'recorded_at': 'timestamp', 'file_path': 'text', 'owner': 'text',
                'parent_batch_id': 'text', 'first_batch_id': 'text', 'builds': 'integer',
                'overwrote_unknown_rows': 'boolean',
                'arrived_at': 'timestamp', 'set_id': 'text', 'held_for': 'text',
            },
        },
        'plan': {'indexes': ['batch_id'], 'columns': {'batch_id': 'text', 'plan': 'text'}},
        'summary': {
            'indexes': ['batch_id'],
            'columns': {
                'batch_id': 'text', 'rule_id': 'integer', 'step': 'text', 'revision': 'integer', 'data_source': 'text',
                'rule_name': 'text', 'rule_description': 'text', 'rule_type_code': 'text', 'rule_level_code': 'text',
                'rule_script_type_code': 'text', 'rule_script_text': 'text', 'schema_name': 'text',
                'table_name': 'text', 'data_name': 'text', 'check_name': 'text', 'check_value': 'text',
                'min_value': 'text', 'max_value': 'text', 'group_by': 'text', 'row_filter': 'text',
                'null_policy': 'text', 'threshold_pass_percent': 'decimal(12,9)',
                'expected_value': 'text', 'actual_value': 'text', 'pass_count': 'integer', 'fail_count': 'integer',
                'verdict': 'text', 'is_gating': 'boolean', 'stored_count': 'integer', 'is_capped': 'boolean',
                'fingerprint': 'text', 'carried_override_id': 'text',
                'process_id': 'text', 'process_name': 'text', 'user_name': 'text', 'recorded_at': 'timestamp',
                'rule_scope_code': 'text', 'owner': 'text', 'tags': 'text',
                'is_row_rule': 'boolean', 'override_policy_code': 'text', 'approvers': 'text',
            },
        },
        'result': {
            'indexes': ['batch_id'],
            'partition_by': 'partition_id',
            'columns': {
                'batch_id': 'text', 'rule_id': 'integer', 'step': 'text', 'revision': 'integer',
                'result_number': 'integer', 'row_identifier': 'text', 'data_value': 'text', 'outcome': 'text',
                'partition_id': 'text',
            },
        },
        'override': {
            'indexes': ['batch_id', 'fingerprint'],
            'columns': {
                'override_id': 'text', 'batch_id': 'text', 'rule_id': 'integer', 'step': 'text', 'data_source': 'text',
                'fingerprint': 'text', 'reason': 'text', 'overridden_by': 'text', 'overridden_at': 'timestamp',
                'expires_at': 'timestamp', 'sets_level': 'boolean', 'sets_aside': 'boolean', 'approved_by': 'text',
                'login_name': 'text', 'warehouse_user': 'text',
            },
        },
        'action': {
            'indexes': ['batch_id'],
            'columns': {
                'action_id': 'text', 'action_code': 'text', 'batch_id': 'text', 'data_source': 'text',
                'rule_id': 'integer', 'subject': 'text', 'is_done': 'boolean', 'reason': 'text', 'given_name': 'text',
                'login_name': 'text', 'warehouse_user': 'text', 'recorded_at': 'timestamp', 'item_id': 'text',
                'days': 'double',
            },
        },
        'quarantined': {
            'indexes': ['batch_id'],
            'columns': {'batch_id': 'text', 'line_number': 'integer', 'failed_rules': 'text', 'row_values': 'text'},
        },
        'settled': {
            'indexes': ['batch_id'],
            'columns': {'batch_id': 'text', 'line_number': 'integer', 'status': 'text', 'row_values': 'text'},
        },
        'control': {
            'indexes': ['batch_id'],
            'columns': {'batch_id': 'text', 'field_name': 'text', 'field_value': 'text', 'readings': 'text'},
        },
        'rejected': {
            'indexes': ['batch_id'],
            'columns': {
                'batch_id': 'text', 'line_number': 'integer', 'column_name': 'text', 'data_value': 'text',
                'reason': 'text', 'original_text': 'text',
            },
        },
        'volume': {
            'indexes': ['batch_id'],
            'columns': {
                'batch_id': 'text', 'measure': 'text', 'group_signature': 'text', 'group_label': 'text',
                'row_count': 'integer',
            },
        },
        'measure': {
            'indexes': ['series', 'batch_id'],
            'columns': {
                'batch_id': 'text', 'rule_id': 'integer', 'series': 'text', 'day_number': 'integer',
                'group_signature': 'text', 'group_label': 'text', 'amount': 'double', 'row_count': 'integer',
                'usual_low': 'double', 'usual_high': 'double', 'failed': 'integer', 'user_name': 'text',
                'recorded_at': 'timestamp',
            },
        },
        'column_statistics': {
            'indexes': ['batch_id'],
            'columns': {
                'batch_id': 'text', 'column_name': 'text', 'column_position': 'integer', 'data_type': 'text',
                'row_count': 'integer', 'column_count': 'integer', 'present_count': 'integer', 'min_value': 'text',
                'max_value': 'text', 'mean_value': 'double', 'stddev_value': 'double',
            },
        },
        'group_statistics': {
            'indexes': ['batch_id'],
            'columns': {'batch_id': 'text', 'group_by': 'text', 'group_value': 'text', 'row_count': 'integer'},
        },
        'rule_change': {
            'columns': {
                'rule_table': 'text', 'change_number': 'integer', 'version': 'text', 'row_key': 'text',
                'rule_id': 'integer', 'data_source': 'text', 'step': 'text', 'change_type': 'text',
                'column_name': 'text', 'value_before': 'text', 'value_after': 'text',
                'process_id': 'text', 'process_name': 'text', 'user_name': 'text', 'recorded_at': 'timestamp',
            },
        },
        'quarantine': {'columns': {'relation_name': 'text', 'quarantine_name': 'text'}},
        'arrival': {
            'indexes': ['feed_name, due_at'],
            'columns': {
                'feed_name': 'text', 'due_at': 'timestamp', 'event_number': 'integer', 'data_source': 'text',
                'owner': 'text', 'due_label': 'text', 'overdue_at': 'timestamp', 'state': 'text', 'file_name': 'text',
                'batch_id': 'text', 'arrived_at': 'timestamp', 'reason': 'text', 'change_id': 'text',
                'process_id': 'text', 'process_name': 'text', 'user_name': 'text', 'recorded_at': 'timestamp',
            },
        },
        'watch': {
            'indexes': ['feed_name'],
            'columns': {
                'feed_name': 'text', 'schedule': 'text', 'judged_until': 'timestamp', 'recorded_at': 'timestamp',
            },
        },
        'failed_line': {
            'indexes': ['batch_id'],
            'columns': {
                'batch_id': 'text', 'rule_id': 'integer', 'line_number': 'integer', 'row_identifier': 'text',
                'data_value': 'text',
            },
        },
        'delivery': {
            'indexes': ['destination'],
            'columns': {
                'destination': 'text', 'subject': 'text', 'delivered': 'boolean', 'message': 'text',
                'recorded_at': 'timestamp',
            },
        },
    }) }}
{% endmacro %}

{#- A ledger table of the current target, also under --defer. With no name, the one that holds the format version.
    While the runner tries a batch, it is a stand-in (trial/history.sql). -#}
{% macro _ledger(table=none, is_real=false) %}
    {% if not execute %}{{ return('ledger') }}{% endif %}
    {% if table and dq_trial is defined and not is_real %}
        {{ return(dqrun._work_table({'batch_id': dq_trial}, 'past_' ~ table)) }}
    {% endif %}
    {% set node = graph.nodes['model.dqrun.dqrun_ledger'] %}
    {{ return(dqrun._writable_relation(node, node.alias ~ ('_' ~ table if table else ''))) }}
{% endmacro %}

{% macro _beside_ledger(name) %}{{ return(dqrun._ledger().replace_path(identifier=name)) }}{% endmacro %}

{#- A table that lives as long as its batch is open: stage, flagged, findings, rejects, answers or statistics. -#}
{% macro _work_table(batch, purpose) %}
    {% if purpose == 'stage' and batch.get('stage') %}{{ return(batch.stage) }}{% endif %}
    {{ return(dqrun._beside_ledger('dqrun_' ~ purpose ~ '_' ~ batch.get('work_id', batch.batch_id))) }}
{% endmacro %}

{% macro _drop_work_tables(batch, purposes=['stage', 'flagged', 'findings', 'rejects', 'answers', 'statistics',
    'lookups']) %}
    {% for purpose in purposes %}
        {% do dqrun._drop_lookups(batch) if purpose == 'lookups'
            else dqrun._drop_table(dqrun._work_table(batch, purpose)) %}
    {% endfor %}
{% endmacro %}
