"""Logs, metrics, traces and probes. None of them names a person."""
