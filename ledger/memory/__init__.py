"""Built-in storage for an agent's memory."""
