"""The agent loop, its tools and policy, approvals and scheduled tasks."""
