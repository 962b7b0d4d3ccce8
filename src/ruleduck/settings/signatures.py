"""Gives each public call the keywords of its options, without declaring an option twice.

A call takes `**options`, which tells a type checker nothing. But a dataclass has a constructor
that type checkers and editors do understand. So a call describes its arguments as a subclass of
its settings, and borrows that constructor's signature:

    @arguments
    class _MineArguments(Settings):
        source: SourceLike

    @takes(_MineArguments)
    def mine(source: SourceLike, **options: Any) -> Run: ...

Such a class is never instantiated. The call validates its `options` with the settings themselves.
The few parameters that both list are compared when the module is imported.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, dataclass_transform

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Owner = TypeVar("Owner")
Described = TypeVar("Described")


# Sources are described by what they offer, so that their libraries need not be installed.
class Database(Protocol):
    """A DuckDB connection, or a Spark session."""

    def sql(self, *args: Any, **kwargs: Any) -> Any: ...


class Frame(Protocol):
    """A DuckDB relation, or a frame of pandas, Polars or Spark."""

    @property
    def columns(self) -> Any: ...


class ArrowStream(Protocol):
    """An Arrow table or reader, or anything else that exports one."""

    def __arrow_c_stream__(self, *args: Any, **kwargs: Any) -> Any: ...


class LakeTable(Protocol):
    """A dataset of pyarrow, or a Delta table."""

    @property
    def schema(self) -> Any: ...


FileName = str | os.PathLike[str]
Baskets = Iterable[Iterable[object]]
Tabular = Frame | ArrowStream | LakeTable
SourceLike = FileName | Iterable[os.PathLike[str]] | Database | Tabular | Baskets
"""Whatever a user may give as a source."""


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def arguments(described: type[Described]) -> type[Described]:
    """Mark a class as the arguments of a call. Its own fields come first, and may be positional."""
    return dataclass(frozen=True, eq=False, repr=False)(described)


def takes(
    described: Callable[Arguments, object],
) -> Callable[[Callable[..., Result]], Callable[Arguments, Result]]:
    """Give a function the signature of an `@arguments` class."""

    def decorate(function: Callable[..., Result]) -> Callable[Arguments, Result]:
        _show_keywords(function, described)
        return function

    return decorate


def method_takes(
    described: Callable[Arguments, object],
) -> Callable[
    [Callable[Concatenate[Owner, ...], Result]], Callable[Concatenate[Owner, Arguments], Result]
]:
    """Give a method, after its `self`, the signature of an `@arguments` or an `Options` class."""

    def decorate(
        method: Callable[Concatenate[Owner, ...], Result],
    ) -> Callable[Concatenate[Owner, Arguments], Result]:
        _show_keywords(method, described)
        return method

    return decorate


def _show_keywords(function: Callable[..., object], described: Callable[..., object]) -> None:
    """Make `help()` and `inspect.signature` list the options in place of `**options`."""
    written = inspect.signature(function)
    parameters = {
        name: parameter
        for name, parameter in written.parameters.items()
        if parameter.kind != parameter.VAR_KEYWORD
    }
    promised = inspect.signature(described).parameters
    _check_agreement(function, parameters, promised)
    for name, parameter in promised.items():
        # With their types, the sixty options of `mine` would be too long to read.
        parameters.setdefault(name, parameter.replace(annotation=parameter.empty))
    vars(function)["__signature__"] = written.replace(parameters=list(parameters.values()))


def _check_agreement(
    function: Callable[..., object],
    written: Mapping[str, inspect.Parameter],
    promised: Mapping[str, inspect.Parameter],
) -> None:
    """A type checker believes the description, so the function must accept what that promises."""
    own = [each for each in written.values() if each.name != "self"]

    def positional(parameters: Iterable[inspect.Parameter]) -> list[str]:
        return [each.name for each in parameters if each.kind != each.KEYWORD_ONLY]

    has_same_order = positional(own) == positional(promised.values())
    has_same_defaults = all(
        each.name in promised and each.default == promised[each.name].default for each in own
    )
    if not (has_same_order and has_same_defaults):
        raise TypeError(f"{function.__qualname__} differs from the arguments that describe it")
