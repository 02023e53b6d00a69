"""The client for code that is not async: Django, Flask, Celery."""
