"""The checklist's scheduled tasks: which are due, and their reports."""
