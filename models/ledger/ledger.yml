models:
  - name: dqrun_ledger
    description: >
      Creates and upgrades dqrun's private, append-only tables, and is never rebuilt. Query the data_quality_* views.
