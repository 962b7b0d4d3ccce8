"""Words what click could not parse, with the likely fix and the way to the help."""

from collections.abc import Mapping

import click

from ruleduck.errors import close_match, quoted
from ruleduck.privacy.passwords import without_password
from ruleduck.settings.options import flag_name
from ruleduck.settings.synonyms import translation

ARGUMENTS = {
    "store": "the DuckDB file with the results, such as results.duckdb",
    "source": "the file or database to read",
    "file": "the job file",
    "targets": "the file or database to write",
}


def usage_message(error: click.UsageError, commands: Mapping[str, click.Command]) -> str:
    problem = error.format_message().rstrip(".")
    problem = problem[:1].lower() + problem[1:]
    names = _option_names(error.ctx.command) if error.ctx else []
    if isinstance(error, click.NoSuchOption):
        hint = _hint(error.option_name.lstrip("-").replace("-", "_"), names, commands)
        problem = f"there is no option {quoted(error.option_name)}" + (f"; {hint}" if hint else "")
    elif isinstance(error, click.MissingParameter) and isinstance(error.param, click.Argument):
        problem = f"give {ARGUMENTS[str(error.param.name)]}"
    elif "extra argument" in problem and "output" in names:
        problem += "; a file to write goes after --output"
    problem = without_password(problem)  # A URL may have been in the wrong place.
    path = error.ctx.command_path if error.ctx else "ruleduck"
    return f"{problem}{'' if problem.endswith(('?', '?)')) else '.'} See `{path} --help`."


def _hint(wrong: str, names: list[str], commands: Mapping[str, click.Command]) -> str | None:
    if translated := translation(wrong, names, flag_name):
        return translated
    owners = [f"`{name}`" for name, each in commands.items() if wrong in _option_names(each)]
    if owners and wrong not in names:
        return f"it belongs to {', '.join(owners)}"
    close = close_match(wrong, names)
    return close and f"did you mean {quoted(flag_name(close))}?"


def _option_names(command: click.Command) -> list[str]:
    return [str(each.name) for each in command.params if isinstance(each, click.Option)]
