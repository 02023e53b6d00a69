"""What the client and the worker share: the runtime, accepting, previews, checks and recovery."""
