"""Guarded fetching, search engines and link verification."""
