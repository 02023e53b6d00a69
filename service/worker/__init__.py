"""The worker: its start-up, sweeper, webhook and schedules."""
