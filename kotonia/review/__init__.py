"""Holding the checklist against what the owner did with their own mail."""
