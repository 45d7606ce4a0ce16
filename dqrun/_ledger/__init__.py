"""The one door to the engine: its entry points, its records, and queries that read its ledger."""
