"""The MCP server: one user's memory, as tools for an agent."""
