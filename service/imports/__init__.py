"""Importing requests: from a file, through its cells and rows, to a plan."""
