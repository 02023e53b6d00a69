"""Reading a whole database, for `init` and `check`."""
