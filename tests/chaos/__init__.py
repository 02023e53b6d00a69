"""Deletions under faults and racing writers, judged from outside. See docs/chaos.md."""
