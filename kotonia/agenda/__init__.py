"""What is open, and what the owner can do about it."""
