"""How much a report holds. docs/report.md lists these."""

# Small enough to attach to a mail.
BYTES = 4_800_000

# For each table of a data source.
BATCHES = 1000

# For the whole report.
DETAILED_BATCHES = 1000
CARDS = 30
# More than this would seldom fit, so they are not read.
ALL_FAILING_ROWS = 120_000

# For each batch: failing rows of a rule, rejected records or groups; and columns with statistics.
ROWS = 20
COLUMNS = 200
