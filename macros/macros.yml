macros:
  - name: gate
    description: >
      Makes the model a gate. Its select is built into a stage table and judged by the POST_STAGE rules of a data
      source. It is published under the model's name only if the gate is open; otherwise the model fails.
    arguments:
      - {name: data_source, type: "optional[string]", description: "Whose rules apply. Default: the model's name."}
      - name: key
        type: any
        description: "A column or a list of columns. It names a row in the results, and in a merge."
      - {name: publish, type: string, description: "replace (the default), append or merge."}
      - {name: control, type: any, description: "A one-row relation of control values: a ref(), a source() or a name."}
      - {name: depends_on, type: "list[any]", description: "Models that a rule reads and the select does not."}
      - name: statistics
        type: any
        description: "true keeps column statistics; a list of columns also counts each group."
      - {name: tests, type: bool, description: "Whether the model's dbt tests are rules of the gate. Default: false."}

  - name: is_incremental
    description: >
      True in a gate that appends or merges into a table that exists, unless this is a full refresh.
      A project's own is_incremental() can hand its call on to this.

  - name: get_test_sql
    description: >
      For a project's own get_test_sql to call. A test then reports what its gate found, and only warns once that is
      overridden.
    arguments:
      - {name: main_sql, type: string, description: As dbt gives it.}
      - {name: fail_calc, type: string, description: As dbt gives it.}
      - {name: warn_if, type: string, description: As dbt gives it.}
      - {name: error_if, type: string, description: As dbt gives it.}
      - {name: limit, type: "optional[integer]", description: As dbt gives it.}

  - name: check
    description: An operation. Runs a data source's rules on a table where it stands, and fails if a gating rule does.
    arguments:
      - {name: data_source, type: string, description: Whose rules apply.}
      - {name: relation, type: string, description: "A model or seed, source_name.table or schema.table."}
      - {name: key, type: any, description: The column or columns that name a row in the results.}
      - name: date
        type: "optional[string]"
        description: "The processing date. Default: the var dq_date, or today in UTC."
      - {name: control, type: "optional[string]", description: The name of a one-row relation of control values.}
      - {name: statistics, type: any, description: As for gate.}

  - name: learn
    description: An operation. Fills the history of a table's anomaly rules from the rows that the table already has.
    arguments:
      - {name: data_source, type: string, description: Whose rules apply.}
      - {name: relation, type: string, description: "A model or seed, source_name.table or schema.table."}
      - {name: date_column, type: string, description: The date or timestamp column that says which day a row is of.}
      - {name: days, type: integer, description: "How many days before the processing date. Default: 91."}
      - {name: lag_days, type: integer, description: How many days after its date a row is processed.}
      - {name: cumulative, type: bool, description: "true if a batch is the whole table, not one day's rows."}
      - {name: date, type: "optional[string]", description: As for check.}

  - name: status
    description: An operation. Lists open and recent batches with the next command, and fails while one is held.
    arguments:
      - {name: data_source, type: "optional[string]", description: Only this data source's batches.}
      - {name: limit, type: integer, description: How many recent batches.}

  - name: override
    description: >
      An operation. Accepts the failure of rules in a held batch, on the record. For a gate it covers the next builds,
      while they fail in the same way.
    arguments:
      - {name: batch_id, type: string, description: The held batch.}
      - {name: rule_ids, type: "list[any]", description: "The rules that failed, by id or name."}
      - {name: reason, type: string, description: Why the failure is acceptable.}
      - {name: by, type: "optional[string]", description: "Who decided. Default: the login name."}
      - {name: days, type: float, description: "How long it holds, for a gate. Default: 1."}
      - {name: quarantine, type: bool, description: "Whether the failing rows go to the quarantine. Default: false."}

  - name: accept
    description: >
      An operation. Accepts what an anomaly or schema_change rule found in a batch as the new normal, on the record.
      Later batches are judged by it, and the failure no longer holds this one.
    arguments:
      - {name: batch_id, type: string, description: "A held, published or checked batch."}
      - {name: rule_ids, type: "list[integer]", description: The rules that failed.}
      - {name: reason, type: string, description: Why the change is right.}
      - {name: by, type: "optional[string]", description: "Who decided. Default: the login name."}

  - name: abandon
    description: An operation. Gives a batch up, and with it its overrides. Its results stay.
    arguments:
      - {name: batch_id, type: string, description: The open batch.}
      - {name: reason, type: string, description: Why it is given up.}
      - {name: by, type: "optional[string]", description: "Who decided. Default: the login name."}

  - name: selftest
    description: >
      An operation. Tries every check, the ledger and publishing on known inputs, in a scratch schema, and says which
      are right on this target. On an adapter that dqrun has not been run on, gates refuse to judge until it has run.

  - name: pivot
    description: A select that turns a relation's columns into rows of data_name and data_value.
    arguments:
      - {name: relation, type: relation, description: A table or view.}
      - name: columns
        type: "optional[list[string]]"
        description: "The columns to turn into rows. Default: all that are not kept."
      - {name: keep, type: "list[string]", description: Columns to repeat on each row.}

  - name: flags
    description: A select of a relation's rows, each with a 0 or 1 for every row rule of a data source.
    arguments:
      - {name: relation, type: relation, description: A table or view.}
      - {name: data_source, type: string, description: Whose rules apply.}
      - {name: key, type: any, description: The column or columns that order the rows.}
      - {name: control, type: any, description: A one-row relation of control values.}
      - {name: depends_on, type: any, description: Models that a rule reads and that are not already ancestors.}

  - name: value
    description: For a check of your own. One of a rule's cells as SQL, in the type of the rule's column.
    arguments:
      - {name: rule, type: any, description: The rule that the check was given.}
      - {name: cell, type: string, description: "check_value, min_value or max_value."}

  - name: require_exact_seed
    description: A pre-hook for the rule seeds. It stops `dbt seed` on a warehouse whose loader would change a cell.

  - name: record_rules
    description: A post-hook for a model that is one of the two rule tables. It records each cell that has changed.

  - name: literal
    description: Any text as a quoted SQL literal for the current warehouse.
    arguments:
      - {name: text, type: "optional[string]", description: none gives null.}
