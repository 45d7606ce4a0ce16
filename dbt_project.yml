name: dqrun
version: 0.2.0
config-version: 2
require-dbt-version: [">=1.11.0", "<3.0.0"]
profile: dqrun

# tests/ holds the pytest suite, which dbt must not read.
test-paths: [data_tests]

flags:
  send_anonymous_usage_stats: false

models:
  dqrun:
    +schema: dq
    mart:
      +materialized: view
