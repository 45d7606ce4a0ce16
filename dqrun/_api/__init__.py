"""Every command as a function. The CLI only prints what they return. dbt is imported when one is called."""
