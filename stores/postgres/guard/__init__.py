"""The guards on the host's tables, and their installation."""
