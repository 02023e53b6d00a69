"""An application with a profile, a shared room and a generic key."""
