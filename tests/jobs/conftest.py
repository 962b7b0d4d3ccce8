from server import postgres  # noqa: F401
