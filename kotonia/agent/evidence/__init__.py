"""From a question to a checked answer: what it asks, which mail fits, and what that mail says."""
