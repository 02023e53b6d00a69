"""Deleting a target's rows, and the checks that only those go."""
