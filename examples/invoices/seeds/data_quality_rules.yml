# Text types keep a value such as 007 as it was written; full_refresh lets a steward add a column.
seeds:
  - name: data_quality_rule
    config:
      full_refresh: true
      column_types:
        data_name: text
        check_value: text
        min_value: text
        max_value: text
  - name: data_quality_rule_execute
    config:
      full_refresh: true
      column_types:
        data_quality_data_source_code: text
