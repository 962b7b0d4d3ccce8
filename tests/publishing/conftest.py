from server import mariadb, postgres  # noqa: F401
