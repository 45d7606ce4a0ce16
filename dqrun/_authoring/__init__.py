"""Help with writing rules: `lint`, `rules` and `suggest`."""
