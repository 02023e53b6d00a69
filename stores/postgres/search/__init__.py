"""The search for what the rules missed: it reads a whole database for people's values."""
