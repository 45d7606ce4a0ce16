"""How much a report holds. docs/report.md lists these."""

# Small enough to attach to a mail.
BYTES = 4_800_000

# For each table of a data source.
BATCHES = 1000
DETAILED_BATCHES = 30

# For the whole report.
ALL_DETAILED_BATCHES = 1000
CARDS = 30

# For each batch: failing rows of a rule, rejected records or groups; and columns with statistics.
ROWS = 20
COLUMNS = 200
