"""The URL of a database that SQLAlchemy reaches, whose password must never be shown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from ruleduck.errors import InputError, quoted
from ruleduck.privacy import passwords

# For a URL that names no driver: those that may be used, by their modules, the best first.
# Left to itself, SQLAlchemy would insist on one, even if another is installed.
_OF_MYSQL = {"MySQLdb": "mysqldb", "pymysql": "pymysql", "mysql": "mysqlconnector"}
DRIVERS = {
    "postgresql": {"psycopg": "psycopg", "psycopg2": "psycopg2"},
    "mysql": _OF_MYSQL,
    "mariadb": _OF_MYSQL,
    "oracle": {"oracledb": "oracledb", "cx_Oracle": "cx_oracle"},
    "mssql": {"pyodbc": "pyodbc", "pymssql": "pymssql"},
}
# What to install if none is.
EASIEST_DRIVERS = {"postgresql": "psycopg", "mysql": "pymysql", "mariadb": "pymysql"}
PACKAGES = {
    "psycopg": "psycopg[binary]",
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
}


class Address:
    """A database's URL. Only `public` may be shown or stored."""

    def __init__(self, source: str | Path) -> None:
        url = _parsed(source)
        self.file = None
        if url.get_backend_name() == "sqlite" and "uri" not in url.query:
            self.file = Path(url.database or "").expanduser().absolute()
            url = url.set(database=str(self.file))
        self._secrets = [url.password]
        for name, values in url.normalized_query.items():
            if passwords.is_secret_parameter(name):
                self._secrets.extend(values)
        self._url = url
        self.database = url.database
        self.public = passwords.without_password(url.render_as_string())

    def engine(self, writes: bool = False) -> sa.Engine:
        """An engine that can only read, where the database allows that, unless it `writes`."""
        url = _with_driver(self._url)
        if writes:
            return sa.create_engine(url, poolclass=sa.NullPool)
        if self.file is not None:
            if not self.file.is_file():
                raise InputError(f"there is no file {quoted(self.file)}")
            url = url.set(database=f"file:{quote(str(self.file))}")
            url = url.update_query_dict({"mode": "ro", "uri": "true"})
        if url.get_driver_name() == "mysqlconnector":
            return _streaming_connector(url)
        engine = sa.create_engine(url, poolclass=sa.NullPool)
        return engine.execution_options(postgresql_readonly=True)

    @contextmanager
    def blamed(self, verb: str = "read") -> Iterator[None]:
        """Report a failure without its cause attached, as a driver may repeat the password."""
        try:
            yield
            return
        except ImportError as error:
            driver = PACKAGES.get(str(error.name), error.name)
            message = f"its driver is not installed; run: pip install '{driver}'"
        except sa.exc.NoSuchModuleError:
            message = "SQLAlchemy knows no such kind of database; install its dialect"
        except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
            message = str(getattr(error, "orig", None) or error).split("\nLINE ")[0]
        message = " ".join(passwords.masked(message, self._secrets).split())
        raise InputError(f"cannot {verb} {quoted(self.public)}: {message}") from None


def _streaming_connector(url: sa.URL) -> sa.Engine:
    """SQLAlchemy has MySQL's own driver fetch a whole result, since it fails on rows left unread.

    `consume_results` prevents that. This can go when the dialect streams by itself.
    """
    arguments = {"buffered": False, "consume_results": True}
    engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=arguments)
    engine.dialect.supports_server_side_cursors = True
    return engine


def _with_driver(url: sa.URL) -> sa.URL:
    backend = url.drivername
    installed = [name for module, name in DRIVERS.get(backend, {}).items() if find_spec(module)]
    driver = installed[0] if installed else EASIEST_DRIVERS.get(backend)
    return url.set(drivername=f"{backend}+{driver}") if driver else url


def _parsed(source: str | Path) -> sa.URL:
    """The URL that some text spells, or that of a SQLite file."""
    if isinstance(source, Path):
        return sa.URL.create("sqlite", database=str(source))
    try:
        # Many hosts write `postgres://`, which SQLAlchemy does not know.
        url = sa.make_url(re.sub(r"^postgres(?=[:+])", "postgresql", source.strip()))
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # Past a bare @ in a password, the rest of it would be taken for the host, and shown.
    if url is None or (url.password and re.search("://[^:]*:[^@]*@.*@", source)):
        raise InputError(
            "cannot read the URL; write it as postgresql://user:password@host:port/database, "
            "with %40 for any other @"
        )
    return url
