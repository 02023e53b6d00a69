"""What each release made and offered, and tests that the present code still honours it."""
