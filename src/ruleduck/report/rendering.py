"""Turns a run of any kind into one HTML file, or a summary for a notebook."""

import json
import os
from dataclasses import fields
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import minijinja

from ruleduck.db.templates import render
from ruleduck.errors import InputError, counted, quoted
from ruleduck.report import learning_content, mining_content, pairing_content, words
from ruleduck.report.empty_runs import why_empty
from ruleduck.report.learning_facts import ModelFacts, SubgroupFacts
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import Json
from ruleduck.report.scope import Scope, segment_name
from ruleduck.results.best import first_screen
from ruleduck.results.disclosure import disclosed, public_settings, source_name, without_folders
from ruleduck.results.stored import StoredRun, rows_of
from ruleduck.settings.options import file_named, flag_name, text
from ruleduck.settings.resources import DEFAULT_JOB
from ruleduck.sources.source import OWN_DATABASE
from ruleduck.store.location import OpenStore
from ruleduck.store.outputs import replacing

SUMMARY_ROWS = 10
LEARNING_KINDS = ("learn", "subgroups")


def _asset(name: str) -> str:
    return files("ruleduck.report").joinpath("assets", name).read_text(encoding="utf-8")


_environment = minijinja.Environment(
    loader=_asset,
    auto_escape_callback=lambda _: "html",
    filters={
        "amount": words.amount,
        "clipped": words.clipped,
        "counted": counted,
        "disclosed": disclosed,
        "expected": words.expected,
        "flag": flag_name,
        "in_address": quote_plus,
        "isolated": words.isolated,
        "money": words.money,
        "percent": words.percent,
        "times": words.times,
    },
    undefined_behavior="strict",
)


def write(
    run: StoredRun,
    output: str | os.PathLike[str],
    title: str | None = None,
    segment: str | None = None,
) -> Path:
    """Write a run's page, in place of any file of that name that is not an input."""
    path = path_of(output)
    with replacing(path, run.location.inputs()) as draft:
        draft.write_text(page(run, title, segment), encoding="utf-8", errors="replace")
    return path


def path_of(output: str | os.PathLike[str]) -> Path:
    """Only a page's name will do, so that a slip cannot replace the data."""
    path = file_named(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name is {quoted(output)}; it must end in .html")
    return path


def page(run: StoredRun, title: str | None, segment: str | None) -> str:
    try:
        title = None if title is None else text(title)
    except ValueError as error:
        raise InputError(f"--title is {quoted(title)}; {error}") from None
    if segment is not None and run.kind in LEARNING_KINDS:
        raise InputError(f"--segment is for runs of baskets, and run {run.run_id} is of {run.kind}")
    template = f"{run.kind}.html"
    data: Json = {}
    with run.location.reading() as opened:  # Held, so that no writer comes between the parts.
        if run.kind == "mine":
            variables, data = mining_content.content(MiningFacts(run, opened, segment))
        elif run.kind == "learn":
            variables = learning_content.model_content(ModelFacts(run))
        elif run.kind == "subgroups":
            variables = learning_content.subgroup_content(SubgroupFacts(run))
        else:
            template = "pairings.html"
            variables, data = pairing_content.content(Scope(run, opened, segment))
        variables["left_out"] = list(rows_of(run, "left_out", "reason"))
        variables["failures"] = _failures_since(run, opened)
    # The template writes what stands around each plot, and the script draws it.
    data["plots"] = {
        section: [
            {"figure": each.plot.figure, "least_width": each.plot.least_width} for each in choices
        ]
        for section, choices in variables["plots"].items()
    }
    return _environment.render_template(
        template,
        **variables,
        run=_public_fields(run),
        title=title,
        version=version("ruleduck"),
        style=_asset("page.css"),
        scripts=_scripts(data),
        data=_for_script(data),
    )


def _scripts(data: Json) -> list[str]:
    """Return Plotly if the page has a plot, and the script of the parts that the page has."""
    names = ["page"]
    if "products" in data:
        names += ["listings", "cells", "picker", "product"]
        if data["listings"][data["main"]]["groups"]:
            names += ["table", "saving"]
    if "scatter" in data:
        names.append("scatter")
    own = "\n".join(_asset(f"{name}.js") for name in names)
    return [_plotly_script(), own] if data["plots"] or "scatter" in data else [own]


def _for_script(data: Json) -> str:
    """No "<" may reach a script element, whose text is not subject to HTML's escapes."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _plotly_script() -> str:
    return files("plotly").joinpath("package_data", "plotly.min.js").read_text("utf-8")


def summary(run: StoredRun) -> str:
    """Return a few facts and rows, with no script, so that a saved notebook stays small."""
    variables: dict[str, Any]
    if run.kind == "mine":
        best = first_screen(run.location, run.run_id, SUMMARY_ROWS)
        rows = best or first_screen(run.location, run.run_id, SUMMARY_ROWS, closest=True)
        variables = {"rows": rows, "is_reliable": bool(best), "segment_name": segment_name}
        if not rows:
            with run.location.reading() as opened:
                variables["why_empty"] = why_empty(MiningFacts(run, opened, None))
    elif run.kind == "learn":
        learned = ModelFacts(run)
        score = learned.cross_validation or learned.training
        variables = {
            "lines": str(learned.model).splitlines(),
            "score": vars(score) if score else None,
            "is_unseen": learned.cross_validation is not None,
        }
    else:
        facts = SubgroupFacts(run)
        variables = {"rows": facts.subgroups[:SUMMARY_ROWS], "search": facts.search}
    place = run.location.place
    variables["store"] = place.name if isinstance(place, Path) else None
    return _environment.render_template("summary.html", run=_public_fields(run), **variables)


def _failures_since(run: StoredRun, store: OpenStore) -> list[str]:
    """Return the days of the job's later failures, but not their errors, which name files."""
    if run.job == DEFAULT_JOB:  # That one is for trying things.
        return []
    rows = store.session.rows(render("report/failures", schema=store.schema), run_id=run.run_id)
    return [words.day(row["started_at"]) for row in rows]


def _public_fields(run: StoredRun) -> Json:
    """Return the run's fields as a page may show them: without folders, servers or queries."""
    facts = {each.name: getattr(run, each.name) for each in fields(StoredRun)}
    del facts["location"]
    source = run.location.place if run.source == OWN_DATABASE else run.source
    name = source_name(str(source))
    notices = [each.replace(quoted(run.source), quoted(name)) for each in run.notices]
    if products := run.settings.get("products"):
        notices = [
            each.replace(quoted(products), quoted(source_name(products))) for each in notices
        ]
    return facts | {
        "notices": list(map(without_folders, notices)),
        "source": name if isinstance(source, str | Path) else "a database",
        "finished_at": words.day(run.finished_at),
        "settings": public_settings(run),
    }
