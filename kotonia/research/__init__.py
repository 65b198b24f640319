"""Research that proves it searched."""
