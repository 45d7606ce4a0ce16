# For `dbt build` at the root of this repository.
dqrun:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: warehouse.duckdb
      threads: 4
