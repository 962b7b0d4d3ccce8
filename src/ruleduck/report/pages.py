"""Turns a run of any kind into one HTML file, or a summary for a notebook."""

import json
import os
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import minijinja

from ruleduck.errors import InputError, counted, quoted
from ruleduck.learning.handles import ModelRun, SubgroupRun
from ruleduck.options import flag_name, text
from ruleduck.report import mining_page, target_pages, words
from ruleduck.report.disclosure import disclosed, source_name
from ruleduck.report.figures import Json
from ruleduck.report.files import save, target_of
from ruleduck.report.findings import Findings, segment_name
from ruleduck.report.targets import ModelFindings, SubgroupFindings
from ruleduck.results.rows import stored_rows
from ruleduck.results.run import Run
from ruleduck.settings.mining import INCIDENTAL
from ruleduck.sources.places import OWN_DATABASE
from ruleduck.store.location import Store

AnyRun = Run | ModelRun | SubgroupRun
SUMMARY_ROWS = 10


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
        "flag": flag_name,
        "percent": words.percent,
        "times": words.times,
    },
    undefined_behavior="strict",
)


def write(
    run: AnyRun,
    store: Store,
    output: str | os.PathLike[str],
    title: str | None = None,
    segment: str | None = None,
) -> Path:
    path = target_of(output)
    save(page(run, store, title, segment), path)
    return path


def page(run: AnyRun, store: Store, title: str | None, segment: str | None) -> str:
    try:
        title = None if title is None else text(title)
    except ValueError as error:
        raise InputError(f"--title is {quoted(title)}; {error}") from None
    if segment is not None and not isinstance(run, Run):
        raise InputError(f"--segment is for mining runs, and run {run.run_id} is of {run.kind}")
    data: Json = {}
    with store.reading() as opened:  # Held throughout, so that no writer comes between the parts.
        if isinstance(run, Run):
            variables, data = mining_page.content(Findings(run, store, opened, segment))
        elif isinstance(run, ModelRun):
            variables = target_pages.model_content(ModelFindings(run, store))
        else:
            variables = target_pages.subgroup_content(SubgroupFindings(run, store))
        left_out = stored_rows(store, "left_out WHERE run_id = $id ORDER BY reason", id=run.run_id)
        variables["left_out"] = list(iter(left_out))
    plots = variables["plots"]
    data["plots"] = {name: [vars(plot) for _, plot in each] for name, each in plots.items()}
    variables["plots"] = {name: [label for label, _ in each] for name, each in plots.items()}
    return _environment.render_template(
        f"{run.kind}.html",
        **variables,
        run=_facts(run, store),
        title=title,
        version=version("ruleduck"),
        style=_asset("page.css"),
        script=_asset("page.js"),
        # No "<" may reach a script element, whose text is not subject to HTML's escapes.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        plotly=files("plotly").joinpath("package_data", "plotly.min.js").read_text("utf-8")
        if plots
        else "",
    )


def summary(run: AnyRun, store: Store) -> str:
    """A few facts and rows, with no script, so that a saved notebook stays small."""
    variables: dict[str, Any]
    if isinstance(run, Run):
        best = run.first_screen(SUMMARY_ROWS)
        rows = best or list(iter(run.rules.filter(sort="leverage", limit=SUMMARY_ROWS)))
        variables = {"rows": rows, "is_reliable": bool(best), "segment_name": segment_name}
        if not rows:
            with store.reading() as opened:
                variables["why_empty"] = mining_page.why_empty(Findings(run, store, opened, None))
    elif isinstance(run, ModelRun):
        score = run.cross_validation or run.training
        variables = {"lines": str(run).splitlines(), "score": score and vars(score)}
        variables["is_unseen"] = run.cross_validation is not None
    else:
        found = SubgroupFindings(run, store)
        variables = {"rows": found.subgroups[:SUMMARY_ROWS], "search": found.search}
    return _environment.render_template("summary.html", run=_facts(run, store), **variables)


def _facts(run: AnyRun, store: Store) -> Json:
    facts = {name: each for name, each in vars(run).items() if not name.startswith("_")}
    source = store.place if run.source == OWN_DATABASE else run.source
    name = source_name(str(source))
    notices = [each.replace(quoted(run.source), quoted(name)) for each in run.notices]
    if products := run.settings.get("products"):
        notices = [
            each.replace(quoted(products), quoted(source_name(products))) for each in notices
        ]
    unseen = (*INCIDENTAL, *["max_itemsets", "max_rules"] * isinstance(run, Run))
    return facts | {
        "kind": run.kind,
        "notices": notices,
        "source": name if isinstance(source, str | Path) else "a database",
        "finished_at": f"{run.finished_at.day} {run.finished_at:%B %Y}",
        "settings": {name: each for name, each in run.settings.items() if name not in unseen},
    }
