"""Getting alerts to the owner."""
