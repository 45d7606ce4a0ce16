sources:
  - name: stewards
    tables:
      - name: branch_rules
