"""The guard: triggers that refuse writes for a fenced target."""
