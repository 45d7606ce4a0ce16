"""Notices, search indices and JUnit."""
