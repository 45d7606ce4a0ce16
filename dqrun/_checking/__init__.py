"""Running rules on a table: `check`, and the same step of a feed."""
