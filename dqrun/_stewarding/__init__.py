"""What a steward does with batches: look, decide, export and prune."""
