"""One self-contained page that draws the published marts. It computes nothing of its own."""

from collections.abc import Callable, Iterator
from pathlib import Path

import jinja2
import vl_convert

from sortyard.store import database
from sortyard.store.catalog import Catalog
from sortyard.store.workspace import Workspace
from sortyard.studies import lego_chapter
from sortyard.views.report import clusters, health, labels, topics
from sortyard.views.report.parts import Chapter, as_json
from sortyard.views.status import read_status


def write_report(workspace: Workspace) -> Path:
    with database.connect(workspace.database, read_only=True) as connection:
        # While this connection is open, the status is read from the same version of the file.
        status = read_status(workspace)
        catalog = Catalog(connection, workspace.schema)
        chapters = [*_model_chapters(catalog, workspace), health.chapter(catalog, status)]

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "page"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_function"] = as_json
    page = environment.get_template("page.html.jinja").render(
        chapters=[chapter for chapter in chapters if chapter.sections],
        status=status,
        vega=vl_convert.javascript_bundle(),  # type: ignore[call-arg]  # Its stub lacks the default.
    )
    report = workspace.root / "report.html"
    partial = report.with_name(".report.html.partial")
    partial.write_text(page, "utf-8")
    partial.replace(report)
    return report


def _model_chapters(catalog: Catalog, workspace: Workspace) -> Iterator[Chapter]:
    kinds: dict[str, Callable[[Catalog, str], Chapter]] = {
        "topics": topics.chapter,
        "clusters": clusters.chapter,
        "labels": labels.chapter,
    }
    models = [(fit["name"], fit["kind"]) for fit in catalog.latest_fits()]
    for name, kind in sorted(models, key=lambda model: (model[0], list(kinds).index(model[1]))):
        if workspace.has_studies and (name, kind) == ("lego", "topics"):
            yield lego_chapter.chapter(catalog)
            yield topics.chapter(catalog, name, lego_chapter.TOPIC_TABLES)
        else:
            yield kinds[kind](catalog, name)
