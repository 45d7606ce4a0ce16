models:
  - name: data_quality_batch
    description: "One row per batch: a delivered file, a build of a gate or a check, as it stands now."
    columns:
      - {name: batch_id, description: Ten letters and digits.}
      - {name: data_quality_data_source_code, description: The data source whose rules applied.}
      - {name: batch_kind, description: "FEED, GATE or CHECK."}
      - {name: feed_name, description: "The feed, for a file."}
      - {name: model_name, description: "The dbt model, for a gate or a check of one."}
      - {name: table_name, description: The table that is published or checked.}
      - {name: relation_name, description: "That table's full, quoted name."}
      - {name: file_name, description: The delivered file.}
      - {name: file_hash, description: "A hash of the file's content."}
      - {name: processing_date, description: The day that date rules count from.}
      - name: state
        description: "RUNNING, HELD_PRE_STAGE, HELD_POST_STAGE, PUBLISHED, WITHDRAWN, ABANDONED, SUPERSEDED or ERROR;
          for a check, PASSED or FAILED."
      - {name: reason, description: Why it is in that state.}
      - {name: rows_received, description: "Once published, the sum of the next three."}
      - {name: rows_published, description: Rows written to the table. A withdrawn batch keeps its counts.}
      - {name: rows_quarantined, description: Rows that failed a DROP rule or were set aside.}
      - {name: rows_rejected, description: Records that did not fit the layout.}
      - {name: rules_left_out, description: Active rules of the data source that did not apply.}
      - {name: left_out_reason, description: Why they did not.}
      - {name: started_at, description: "When it began, in UTC."}
      - {name: updated_at, description: "When it last changed, in UTC."}
      - {name: updated_by, description: Who last changed it.}
      - {name: owner, description: "The feed's owner, or the gate's meta.owner or group."}
      - {name: parent_batch_id, description: "For a repair, the batch whose rows it corrects."}
      - {name: first_batch_id, description: "For a gate's build that repeats a failure, the first build that had it."}
      - {name: builds, description: "How many builds in a row have had that failure, with this one."}
      - {name: set_id, description: "For a delivery that fills several tables, the id of its first table's batch."}

  - name: data_quality_rule_summary
    description: "One row per batch and rule: the rule as it then stood, its counts and its verdict."
    columns:
      - {name: batch_id, description: The batch.}
      - {name: data_quality_data_source_code, description: The data source whose rules applied.}
      - {name: data_quality_rule_id, description: The rule.}
      - {name: rule_process_step_code, description: PRE_STAGE or POST_STAGE.}
      - {name: rule_name, description: "The rule's name."}
      - {name: rule_description, description: "The rule's description."}
      - {name: rule_type_code, description: "GATING, PASSIVE or DROP."}
      - {name: rule_level_code, description: "COLUMN, TABLE or FILE."}
      - {name: rule_script_type_code, description: "The comparison, the verdict and what is stored."}
      - {name: rule_script_text, description: "The rule's free label."}
      - {name: schema_name, description: "The rule's schema label."}
      - {name: table_name, description: "The rule's table, or else the batch's."}
      - {name: data_name, description: The column or columns.}
      - {name: check_name, description: The check.}
      - {name: check_value, description: "The check's argument, as written."}
      - {name: min_value, description: "The lower bound, as written."}
      - {name: max_value, description: "The upper bound, as written."}
      - {name: group_by, description: The columns that the check groups by.}
      - {name: row_filter, description: The condition for a row to be in scope.}
      - {name: null_policy, description: "PASS or FAIL: what a NULL did."}
      - {name: threshold_pass_percent, description: What the pass percentage was compared with.}
      - {name: expected_value, description: "What was expected, with control values filled in."}
      - {name: actual_value, description: What a table or file check measured.}
      - {name: pass_count, description: "Rows, groups or measures that passed. Exact."}
      - {name: fail_count, description: Those that failed. Exact.}
      - {name: pass_percent, description: "Rounded down; NULL when nothing was in scope."}
      - {name: verdict, description: "P (passed), F (failed) or O (overridden)."}
      - {name: is_blocking, description: Whether it holds the batch.}
      - {name: stored_count, description: "Its rows in data_quality_rule_results, before any pruning."}
      - {name: is_capped, description: Whether the var dq_result_cap left records out.}
      - {name: override_id, description: The override that covers it.}
      - {name: evaluated_at, description: "When it ran, in UTC."}
      - {name: rule_scope_code, description: "BATCH for the new rows, TABLE for the whole table."}
      - {name: owner, description: "The rule's owner, or else the batch's."}
      - {name: tags, description: "The rule's tags, separated by bars."}
      - {name: override_policy_code, description: "ONE, TWO or NEVER."}
      - {name: approvers, description: "Who may override it, separated by bars; NULL for anyone."}

  - name: data_quality_rule_results
    description: "One row per stored result: a record at COLUMN level, otherwise the whole table or file."
    columns:
      - {name: data_quality_result_row_id, description: Unique in this view.}
      - {name: data_quality_data_source_code, description: The data source whose rules applied.}
      - {name: data_quality_rule_id, description: The rule.}
      - {name: rule_process_step_code, description: PRE_STAGE or POST_STAGE.}
      - name: table_row_identifier
        description: "The record's key, else its line number, else a hash of the row; 0 above COLUMN level."
      - {name: schema_name, description: "The rule's schema label."}
      - {name: table_name, description: "The rule's table, or else the batch's."}
      - {name: data_name, description: The column or columns.}
      - {name: data_value, description: "The value that was judged, as text."}
      - {name: rule_type_code, description: "GATING, PASSIVE or DROP."}
      - {name: rule_level_code, description: "COLUMN, TABLE or FILE."}
      - {name: pass_fail_override_code, description: "P (passed), F (failed) or O (overridden)."}
      - {name: pass_count, description: "How many passed; 0 at COLUMN level."}
      - {name: fail_count, description: "How many failed; 0 at COLUMN level."}
      - {name: system_partition_identifier, description: The data source and the month of the processing date.}
      - {name: create_process_id, description: The run that wrote it.}
      - {name: create_process_name, description: "That run's command."}
      - {name: create_record_user_name, description: Who ran it.}
      - {name: create_record_system_timestamp, description: "When, in UTC."}
      - {name: batch_id, description: The batch.}
      - {name: owner, description: "The rule's owner, or else the batch's."}
      - {name: tags, description: "The rule's tags, separated by bars."}

  - name: data_quality_override
    description: One row per override.
    columns:
      - {name: override_id, description: Ten letters and digits.}
      - {name: batch_id, description: The batch whose failure was accepted.}
      - {name: data_quality_data_source_code, description: The data source whose rules applied.}
      - {name: data_quality_rule_id, description: The rule.}
      - {name: rule_process_step_code, description: PRE_STAGE or POST_STAGE.}
      - {name: reason, description: Why it was accepted.}
      - {name: overridden_by, description: "Who accepted it, as they gave their name."}
      - {name: overridden_at, description: "When, in UTC."}
      - {name: expires_at, description: "When it stops covering a gate's builds, in UTC; NULL for a feed."}
      - name: is_new_normal
        description: "True if it came from `accept`, so that later batches are judged by this one."
      - {name: is_quarantine, description: "True if the failing rows go to the quarantine."}
      - {name: approved_by, description: "The first of two people, where the rule takes two."}
      - {name: login_name, description: The login under which it was given.}
      - {name: warehouse_user, description: The user that the warehouse saw.}

  - name: data_quality_action
    description: One row each time that a person decides something, or asks a second person to.
    columns:
      - {name: action_id, description: Ten letters and digits.}
      - {name: action_code, description: "OVERRIDE, SET_ASIDE, ACCEPT, RESUME, ABANDON, REPAIR, WITHDRAW or EXCUSE."}
      - {name: batch_id, description: "The batch. For a repair that is done, the repair's own."}
      - {name: data_quality_data_source_code, description: The data source.}
      - {name: data_quality_rule_id, description: "The rule, if it is about one."}
      - {name: is_done, description: False for the first of two people.}
      - {name: reason, description: Why.}
      - {name: given_name, description: The name that was given.}
      - {name: login_name, description: The login under which it was given.}
      - {name: warehouse_user, description: The user that the warehouse saw.}
      - {name: acted_at, description: "When, in UTC."}

  - name: data_quality_quarantined_row
    description: "One row per record that a feed's published batch left out, with what has become of it."
    columns:
      - {name: batch_id, description: The batch that left it out.}
      - {name: data_quality_data_source_code, description: The data source.}
      - {name: line_number, description: Its line in the delivered file.}
      - {name: left_out_as, description: QUARANTINED or REJECTED.}
      - {name: problem, description: "The rules that it failed, separated by bars, or why it was rejected."}
      - {name: status, description: "OPEN, REPAIRED or DISCARDED; WITHDRAWN once its batch is."}
      - {name: values_before, description: "Its values as delivered, or a rejected record's text."}
      - {name: values_after, description: The values that a repair published.}
      - {name: repair_batch_id, description: The repair that settled it.}
      - {name: settled_by, description: "Who gave that repair, as they gave their name."}
      - {name: reason, description: Their reason.}
      - {name: settled_at, description: "When, in UTC."}

  - name: data_quality_rule_change
    description: One row per cell of the deployed rules that was added, changed or removed.
    columns:
      - {name: rule_table, description: data_quality_rule or data_quality_rule_execute.}
      - {name: change_number, description: Counts that table's changes. Number 1 adds the rules as they first were.}
      - {name: data_quality_rule_id, description: The rule; NULL if the row has no valid id.}
      - {name: data_quality_data_source_code, description: "The row's data source, in data_quality_rule_execute."}
      - {name: rule_process_step_code, description: "The row's step, in data_quality_rule_execute."}
      - {name: change_type, description: "What became of the row: ADDED, CHANGED or REMOVED."}
      - {name: column_name, description: The cell's column.}
      - {name: value_before, description: What the cell held; NULL if it was blank.}
      - {name: value_after, description: What it holds since; NULL if it is blank.}
      - name: changed_by
        description: The login name of whoever deployed it; NULL if dqrun only found the table changed.
      - {name: changed_at, description: "When it was deployed or found, in UTC."}
      - {name: changed_with, description: "The command, such as dqrun run or dbt build; NULL if it was only found."}

  - name: data_quality_arrival
    description: One row per feed and due time that has been met, missed or excused.
    columns:
      - {name: feed_name, description: "The feed."}
      - {name: data_quality_data_source_code, description: "Its data source."}
      - {name: due_at, description: "When the file was due, in UTC."}
      - {name: due_local_time, description: "The same in the feed's zone, as text."}
      - {name: overdue_at, description: "When its grace ended, in UTC."}
      - {name: state, description: "ARRIVED, LATE, WAITING (its file is in landing), MISSED or EXCUSED."}
      - {name: file_name, description: "The file that came for it."}
      - {name: batch_id, description: "That file's first batch."}
      - {name: arrived_at, description: "When that file came, in UTC."}
      - {name: missed_at, description: "When it was first recorded as missed, in UTC; NULL if it never was."}
      - {name: excused_by, description: "The name given with the excuse."}
      - {name: reason, description: "Why it is excused."}
      - {name: updated_at, description: "When its state last changed, in UTC."}
      - {name: owner, description: "The feed's owner."}

  - name: data_quality_control
    description: One row per batch and field of its control record.
    columns:
      - {name: batch_id, description: The batch.}
      - {name: field_name, description: The field.}
      - {name: field_value, description: "Its value, as text."}

  - name: data_quality_rejected_record
    description: One row per record of a file that did not fit the layout.
    columns:
      - {name: batch_id, description: The batch.}
      - {name: line_number, description: Where the record starts in the file.}
      - {name: column_name, description: "The field at fault, if it is one field."}
      - {name: data_value, description: "That field's text."}
      - {name: reason, description: What is wrong.}
      - {name: original_text, description: "The record's text."}

  - name: data_quality_column_statistics
    description: "One row per batch and column, where statistics are switched on."
    columns:
      - {name: batch_id, description: The batch.}
      - {name: column_name, description: The column.}
      - {name: column_position, description: Its place in the table.}
      - {name: data_type, description: Its type in the warehouse.}
      - {name: row_count, description: Rows in the batch.}
      - {name: column_count, description: Columns in the batch.}
      - {name: present_count, description: Values that are not NULL.}
      - {name: present_share, description: present_count over row_count.}
      - {name: min_value, description: "The least value, as text."}
      - {name: max_value, description: "The greatest value, as text."}
      - {name: mean_value, description: The mean of a numeric column.}
      - {name: stddev_value, description: The standard deviation of a numeric column.}

  - name: data_quality_group_statistics
    description: "One row per batch and group, where statistics name columns to group by."
    columns:
      - {name: batch_id, description: The batch.}
      - {name: group_by, description: The grouping column or columns.}
      - {name: group_value, description: "The group's value."}
      - {name: row_count, description: Rows in the group.}
