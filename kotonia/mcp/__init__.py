"""Another way in: chat's commands that only read, for an MCP client."""
