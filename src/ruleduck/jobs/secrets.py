"""Which of a job's variables are kept out of the store, the exports and the messages.

Any in a setting of free text or in a server's URL may be a secret. A number, a date or a choice
is none. A file's path is kept, as the store must know its inputs to guard them.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import fields
from typing import Any

from ruleduck.errors import InputError
from ruleduck.jobs.kinds import COMMANDS
from ruleduck.jobs.toml_file import STEPS, Table
from ruleduck.privacy import variables
from ruleduck.settings import options
from ruleduck.sources import places
from ruleduck.sources.source import parse_source

FREE_TEXT = (options.text, options.texts, options.unicode)
# The keys whose value is a file or a URL.
PLACES = ("source", "to", "products")


def hiding_secrets(job: Table) -> AbstractContextManager[None]:
    """Hide a job's secrets during a block. The job is given with its variables not filled in."""
    of_command = list(_private(job, COMMANDS[job["command"]].settings))
    private = list(of_command)
    for name, step in STEPS.items():
        for table in job[name]:
            private += _private(table, step.settings)
    addresses = {}
    for key, text in private:
        # One variable may hold a whole URL, which is shown without its password.
        if key in PLACES and variables.VARIABLE.fullmatch(text):
            with suppress(InputError):
                if places.is_url(url := variables.filled(text)):
                    addresses[str(parse_source(url).address)] = text
    secrets = variables.Secrets([text for _, text in private], addresses)
    return variables.hiding(secrets, settings=[key for key, _ in of_command])


def concealed_mistake(job: Table, error: InputError) -> InputError:
    """A value that is wrong for its setting may be a secret, whatever the setting is."""
    return InputError(variables.Secrets(_texts_with_variables(job)).concealed(str(error)))


def _private(table: Table, kind: type[options.Options]) -> Iterator[tuple[str, str]]:
    """Yield each text that may hold a secret, with its key."""
    free = {each.name for each in fields(kind) if options.declaration(each).parse in FREE_TEXT}
    for key, value in table.items():
        for text in _texts_with_variables(value):
            if key in free or (key in PLACES and not _is_path(key, text)):
                yield key, text


def _is_path(key: str, text: str) -> bool:
    with suppress(InputError):
        text = variables.filled(text)
    if places.is_url(text):
        return text.startswith(("sqlite", "file://"))
    return key != "products" or places.is_file_name(text)


def _texts_with_variables(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts_with_variables(each)
    elif isinstance(value, str) and variables.variables_in(value):
        yield value
