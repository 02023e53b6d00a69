"""The provider proxy: it passes model calls through unchanged, and captures a copy."""
