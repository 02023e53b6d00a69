"""What an operator runs: CLI, worker, HTTP API, console and local stack."""
