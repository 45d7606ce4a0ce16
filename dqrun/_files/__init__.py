"""Reading delivered files and writing validated ones. Most of it imports pyarrow, which is slow to load."""
