"""Takes passwords out of text. Every address that is shown or stored goes through here."""

import re
from collections.abc import Iterable

URL_START = re.compile(r"\s*[\w+:]{2,}://")
# A password may itself hold an @, so it runs to the last one.
LOGIN_PASSWORD = re.compile(r"(?s)(?P<user>://[^/:]*):.*@")
SECRET_WORD = re.compile("(?i)pass|pwd|secret|token|key|credential|odbc_connect|dsn|conninfo")
PARAMETER = re.compile(r"(?P<name>[\w.%+-]+)=")
SPARK_CONNECT = "sc://"

# Outside a proper URL, nobody can tell where a password starts. A drive's letter starts none.
POSSIBLE_LOGIN = re.compile(r"(?s)(?<=\w\w):(?!\s).*@")
POSSIBLE_SETTING = re.compile(r"(?is)(password|pwd|token)=.*")


def without_password(text: str) -> str:
    """Return the text as it may be shown or stored.

    A URL loses its password and its secret parameters, and still names the same place.

    >>> without_password("postgresql://ann:secret@host/shop?sslmode=require&sslpassword=secret")
    'postgresql://ann@host/shop?sslmode=require'
    >>> without_password("sc://spark.example:443/;token=secret")
    'sc://spark.example:443/'

    Any other text may hold a mistyped URL, so it loses whatever could be a password.

    >>> without_password("postgresql:/ann:secret@host/shop")
    'postgresql:...@host/shop'
    >>> without_password("host=db password=secret")
    'host=db password=...'
    """
    if not URL_START.match(text):
        text = POSSIBLE_LOGIN.sub(":...@", text)
        return POSSIBLE_SETTING.sub(r"\1=...", text)
    if text.startswith(SPARK_CONNECT):
        # Spark Connect sends any parameter that it does not know as a header, so all may be secret.
        text = text.partition(";")[0]
    return _without_secret_parameters(LOGIN_PASSWORD.sub(r"\g<user>@", text))


def is_secret_parameter(name: str) -> bool:
    """A URL's parameter of this name holds a password, or something as good as one."""
    return bool(SECRET_WORD.search(name))


def masked(message: str, passwords: Iterable[str | None]) -> str:
    """Return a driver's message, with stars wherever it repeats one of these passwords."""
    for password in passwords:
        if password:
            message = message.replace(password, "***")
    return message


def _without_secret_parameters(url: str) -> str:
    place, _, query = url.partition("?")
    parameters = query.split("&")
    public = [parameter for parameter in parameters if not _is_secret(parameter)]
    if public == parameters:
        return url  # Its question mark may be a wildcard.
    if not public:
        return place
    return f"{place}?{'&'.join(public)}"


def _is_secret(parameter: str) -> bool:
    named = PARAMETER.match(parameter)
    return named is not None and is_secret_parameter(named["name"])
