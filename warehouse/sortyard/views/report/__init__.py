"""One self-contained page that draws the published marts. It computes nothing of its own."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import jinja2

from sortyard.store import database
from sortyard.store.catalog import Catalog
from sortyard.store.workspace import Workspace
from sortyard.studies import introductions
from sortyard.studies.chapters import CHAPTERS, Writer
from sortyard.views.report import clusters, health, labels, topics
from sortyard.views.report.parts import Chapter, as_json, counted, percent
from sortyard.views.status import read_status

PAGE = Path(__file__).parent / "page"


def write_report(workspace: Workspace) -> Path:
    now = datetime.now(UTC).replace(tzinfo=None)
    with database.connect(workspace.database, read_only=True) as connection:
        # While this connection is open, the status is read from the same version of the file.
        status = read_status(workspace)
        catalog = Catalog(connection, workspace.schema)
        models = list(_model_chapters(catalog, workspace, status["made_up"]))
        chapters = [*models, health.chapter(catalog, status, now)]
        names = catalog.rows("sortyard_names", "select columns(*)::varchar from {}")

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_function"] = as_json
    environment.policies["json.dumps_kwargs"] = {}
    environment.filters |= {"counted": counted, "percent": percent, "moment": health.moment}
    page = environment.get_template("page.html.jinja").render(
        chapters=chapters,
        status=status,
        now=now,
        stale_before=now - health.STALE,
        names=names,
        vendored=lambda name: (PAGE / "vendor" / name).read_text("utf-8"),
    )
    report = workspace.root / "report.html"
    partial = report.with_name(".report.html.partial")
    partial.write_text(page, "utf-8")
    partial.replace(report)
    return report


def _model_chapters(
    catalog: Catalog, workspace: Workspace, made_up: list[str]
) -> Iterator[Chapter]:
    kinds: dict[str, Writer] = {
        "topics": topics.chapter,
        "clusters": clusters.chapter,
        "labels": labels.chapter,
    }
    own = CHAPTERS if workspace.has_studies else {}
    models = [(fit["name"], fit["kind"]) for fit in catalog.latest_fits()]
    for name, kind in sorted(models, key=lambda model: (model[0], list(kinds).index(model[1]))):
        if chapter := own.get(f"{name}_{kind}", kinds[kind])(catalog, name):
            about = introductions.about(name, made_up) if workspace.has_studies else ""
            yield replace(chapter, about=about, origin=catalog.origin(f"{name}_{kind}"))
