"""The tutorial runs, and the reference leaves nothing out."""

import os
import re
import shutil
import tomllib

import pytest

from installs import GIT_URL, build_wheel, install, run_offline
from sortyard.dbt.project import templates
from sortyard.declarations.document import KINDS
from sortyard.declarations.models import LabelEntry, TopicEntry
from sortyard_models.clusters.settings import ClusterSettings
from sortyard_models.gates import Gates
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.topics.settings import TopicSettings
from support import BIN, REPOSITORY, rows, value

FROM_THE_INDEX_ALONE = ("--only-binary", "dbt-core-experimental-parser")
DOCS = REPOSITORY / "docs"


def named_in(*pages):
    return {word for page in pages for word in re.findall(r"`(\w+)", (DOCS / page).read_text())}


def lowest_versions_from_a_wheel(folder):
    """Each dependency at its lower bound, so a bound that cannot be installed fails too."""
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    lowest = [re.sub(r"^([\w-]+)>=", r"\1==", line) for line in project["dependencies"]]
    return install(folder, *FROM_THE_INDEX_ALONE, build_wheel(folder), *lowest)


def newest_versions_from_git(folder):
    """Without the lock file, as pip would choose, so a missing upper bound fails."""
    return install(folder, *FROM_THE_INDEX_ALONE, GIT_URL)


def this_environment(folder):
    return BIN


@pytest.mark.slow
@pytest.mark.parametrize(
    "installed", [this_environment, lowest_versions_from_a_wheel, newest_versions_from_git]
)
def test_the_tutorials_commands_with_no_network(installed, tmp_path):
    path = f"{installed(tmp_path)}{os.pathsep}{os.environ['PATH']}"
    shutil.copytree(DOCS, tmp_path / "docs")
    project = tmp_path / "support"
    seeding, rest = (DOCS / "tutorial.md").read_text().split("## What is rising")

    def follow(part, folder):
        script = "".join(re.findall(r"```sh\n(.*?)```", part, re.S))
        run_offline("bash", "-ec", script, cwd=folder, env={"PATH": path})

    follow(seeding, tmp_path)
    named = "select topic_name from predict_ticket_topic(?) limit 1"
    assert value(project, named, "The screen freezes on my phone") == "App trouble"
    changed = "select id, event from sortyard_lineage where fit_id = 2 and event <> 'continued'"
    assert sorted(rows(project, changed)) == [(5, "retired"), (6, "new")]

    follow(rest, project)
    assert value(project, "select topic_name from ticket_topics where topic_id = 4") == "Billing"
    assert value(project, named, "The payment failed") == "Billing"
    assert value(project, named, "My invoice has the wrong tax") == "Billing"
    assert value(project, "select count_if(is_rising) from ticket_topic_movers") >= 1
    query = (
        "select label from predict_ticket_labels('The courier lost my parcel') where is_predicted"
    )
    assert value(project, query) == "shipping"
    assert (project / "report.html").exists()


def test_every_setting_is_documented():
    settings = {
        field.alias or name
        for kind in (TopicSettings, ClusterSettings, LabelSettings, LabelEntry, TopicEntry, Gates)
        for name, field in kind.model_fields.items()
    }
    assert (
        settings - named_in("settings.md", "networks.md", "projects.md", "refreshing.md") == set()
    )


def test_every_public_macro_is_documented():
    code = "".join(
        path.read_text() for path in (REPOSITORY / "dbt_project" / "package").rglob("*.sql")
    )
    macros = set(re.findall(r"\{% (?:macro|test) ([a-z]\w*)", code))
    assert len(macros) > 50
    assert macros - named_in("macros.md") == set()


def test_every_table_is_documented():
    generic = {
        node["mart"] for kind in KINDS for node in templates(kind).values() if "mart" in node
    }
    marts = {path.stem for path in (REPOSITORY / "dbt_project" / "models" / "marts").rglob("*.sql")}
    studies = ("lego", "movie", "penguin", "penguin_body")
    own = marts - {table.replace("NAME", study) for table in generic for study in studies}
    assert (generic | own) - named_in("tables.md") == set()


def test_links_lead_somewhere():
    for page in [REPOSITORY / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
                assert anchor in [h.lower().replace(" ", "-") for h in headings], (
                    page.name,
                    anchor,
                )
