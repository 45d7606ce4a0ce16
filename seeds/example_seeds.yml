# The invoice example. These seeds switch themselves off when dqrun is a dependency, so that only the user's own count.
seeds:
  - name: data_quality_rule
    config:
      enabled: "{{ (project_name == 'dqrun') | as_bool }}"
      full_refresh: true
  - name: data_quality_rule_execute
    config:
      enabled: "{{ (project_name == 'dqrun') | as_bool }}"
      full_refresh: true
