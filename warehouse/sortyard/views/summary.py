"""What a refresh found, and where it is."""

import shlex
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from shutil import which

from sortyard.store import database
from sortyard.store.catalog import Catalog
from sortyard.store.workspace import Workspace
from sortyard.studies.sources import made_up_studies


def summarize(
    workspace: Workspace, started_at: datetime, report: Path | None = None
) -> Iterator[str]:
    example = "show tables"
    with database.connect(workspace.database, read_only=True) as connection:
        catalog = Catalog(connection, workspace.schema)
        if made_up := made_up_studies(connection, workspace):
            yield f"The data for {' and '.join(made_up)} is made up."
        for fit in catalog.latest_fits():
            model = fit["model_name"]
            name, kind = fit["name"], fit["kind"]
            made = fit["reason"] if fit["fitted_at"] >= started_at else "kept"
            yield f"{model} (fit {fit['fit_id']}, {made})"
            findings = {"topics": _topics, "clusters": _clusters, "labels": _labels}[kind]
            yield from (f"  {line}" for line in (*findings(catalog, name), *catalog.remarks(model)))
            if kind != "labels" and catalog.table(model):
                in_main = workspace.schema == "main"
                example = f"from {model if in_main else catalog.table(model)} limit 10"
    yield ""
    if report:
        yield f"The report is {report}"
    yield f"Published {workspace.database}. To look at it:"
    yield f"  {command_line(workspace, 'sql', example)}"


def command_line(workspace: Workspace, *arguments: str) -> str:
    """A command that works as pasted, whether or not `sortyard` is on the PATH."""
    program = Path(sys.argv[0]).resolve()
    on_path = which("sortyard")
    words = ["sortyard" if on_path and Path(on_path).resolve() == program else str(program)]
    if program.suffix == ".py":
        words = [sys.executable, "-m", "sortyard"]
    words += arguments
    if workspace.root != Path.cwd():
        words += ["--workspace", str(workspace.root)]
    return shlex.join([*words, *workspace.options])


def _topics(catalog: Catalog, name: str) -> Iterator[str]:
    topics = catalog.rows(f"{name}_topics", "from {} order by topic_id")
    topics.sort(key=lambda topic: -topic.get("document_count", topic["corpus_share"]))
    if topics:
        largest = "; ".join(topic["topic_name"] for topic in topics[:3])
        yield f"{len(topics)} topics in {name}_topics. The largest: {largest}"
    if risers := catalog.rows(f"{name}_topic_movers", "from {} where is_rising"):
        yield "Rising: " + "; ".join(
            f"{r['topic_name']} ({r['earlier_share']:.1%} to {r['recent_share']:.1%})"
            for r in risers
        )
    query = "select count(*) as size from {} where dated_at is null having size > 0"
    for undated in catalog.rows(f"{name}_topic_dates", query):
        yield f"In no trend, for lack of a date: {undated['size']:,}"
    yield from _without_result(catalog, f"{name}_topic_mixtures")


def _clusters(catalog: Catalog, name: str) -> Iterator[str]:
    clusters = catalog.rows(f"{name}_clusters")
    if sizes := sorted(row["member_count"] for row in clusters):
        yield f"{len(sizes)} clusters in {name}_clusters, of {sizes[0]:,} to {sizes[-1]:,} rows"
    for row in clusters if len(clusters) <= 10 else ():
        if row.get("description"):
            yield f"{row['cluster_name']}, {row['member_count']:,} rows: {row['description']}"
    yield from _without_result(catalog, f"{name}_cluster_assignments", f"{name}_assignments")


def _labels(catalog: Catalog, name: str) -> Iterator[str]:
    query = "from {} where split = 'test' and metric in ('accuracy', 'micro_f1') order by metric"
    for score in catalog.rows(f"{name}_label_scores", query)[:1]:
        metric = score["metric"].replace("micro_f1", "micro-F1")
        yield (
            f"Test {metric} {score['value']:.3f}, against {score['baseline_value']:.3f} for the "
            f"commonest labels. Predictions are in {name}_label_predictions"
        )
    query = """
        select split, count(*) as size from {} where split not in ('train', 'devtest', 'test')
        group by all order by all
    """
    if others := catalog.rows(f"{name}_label_assignments", query):
        yield "Scored, but neither learned from nor tested on: " + ", ".join(
            f"{r['size']:,} {r['split']}" for r in others
        )
    yield from _without_result(catalog, f"{name}_label_assignments")


def _without_result(catalog: Catalog, *tables: str) -> Iterator[str]:
    if sizes := catalog.without_result(*tables):
        yield "No result: " + ", ".join(f"{size:,} {status}" for status, size in sizes.items())
