"""Taking delivered files from landing to publication."""
