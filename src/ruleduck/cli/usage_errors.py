"""Words what click could not parse, with the likely fix and the way to the help."""

from collections.abc import Mapping

import click

from ruleduck.errors import close_match, quoted
from ruleduck.privacy.passwords import without_password
from ruleduck.settings.options import flag_name
from ruleduck.settings.synonyms import translation

# What to ask for when one of these arguments is missing.
ARGUMENTS = {
    "store": "the DuckDB file with the results, such as results.duckdb",
    "source": "the file or database to read",
    "file": "the job file",
    "targets": "the file or database to write",
}


def usage_message(error: click.UsageError, commands: Mapping[str, click.Command]) -> str:
    problem = without_password(_problem(error, commands))  # A URL may be in the wrong place.
    if not problem.endswith(("?", "?)")):
        problem += "."
    command = error.ctx.command_path if error.ctx else "ruleduck"
    return f"{problem} See `{command} --help`."


def _problem(error: click.UsageError, commands: Mapping[str, click.Command]) -> str:
    names = _option_names(error.ctx.command) if error.ctx else []
    if isinstance(error, click.NoSuchOption):
        problem = f"there is no option {quoted(error.option_name)}"
        hint = _hint(error.option_name.lstrip("-").replace("-", "_"), names, commands)
        return f"{problem}; {hint}" if hint else problem
    if isinstance(error, click.MissingParameter) and isinstance(error.param, click.Argument):
        return f"give {ARGUMENTS[str(error.param.name)]}"
    sentence = error.format_message().rstrip(".")
    problem = sentence[:1].lower() + sentence[1:]
    if "extra argument" in problem and "output" in names:
        problem += "; a file to write goes after --output"
    return problem


def _hint(wrong: str, names: list[str], commands: Mapping[str, click.Command]) -> str | None:
    """Take an unknown option for another tool's name, another command's option, or a slip."""
    if translated := translation(wrong, names, flag_name):
        return translated
    owners = [f"`{name}`" for name, each in commands.items() if wrong in _option_names(each)]
    if owners and wrong not in names:
        return f"it belongs to {', '.join(owners)}"
    if close := close_match(wrong, names):
        return f"did you mean {quoted(flag_name(close))}?"
    return None


def _option_names(command: click.Command) -> list[str]:
    return [str(each.name) for each in command.params if isinstance(each, click.Option)]
