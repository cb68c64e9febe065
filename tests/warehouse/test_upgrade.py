"""A project and warehouse that the release of format 1 made, built by that release's own code."""

import shlex
import subprocess
import sys

import pytest

from learning import blobs, tagged_texts
from support import REPOSITORY, dbt, do, edit, rows, run, sortyard, value

pytestmark = pytest.mark.slow

RELEASE = "4b18265"
TABLES = "select table_name from information_schema.tables where table_schema = 'main'"


@pytest.fixture
def released(tmp_path):
    """Runs that release's command line."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {RELEASE}")
    code = tmp_path / "released"
    (code / "sortyard-0.1.0.dist-info").mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
    (code / "sortyard-0.1.0.dist-info" / "METADATA").write_text("Name: sortyard\nVersion: 0.1.0\n")
    (code / "dbt_sortyard.py").touch()  # That release had no plugin.
    paths = ":".join(str(code / name) for name in ("", "warehouse", "loaders", "python_models"))
    return lambda folder, command: run(
        sys.executable,
        "-m",
        "sortyard",
        *shlex.split(command),
        cwd=folder,
        env={"PYTHONPATH": paths},
    )


def test_a_project_of_format_1_upgrades_whole(released, tmp_path):
    project, texts = tmp_path / "support", tagged_texts(180)
    released(tmp_path, "init support")
    table = texts.assign(labels=texts.labels.map("|".join)).join(blobs([(0, 0), (9, 9), (0, 9)]))
    table.rename(columns={"text": 'The "{{ text }}"'}).to_csv(project / "notes.csv", index=False)
    released(project, "load notes.csv")
    note = """note --from notes --id document_id --text 'The "{{ text }}"'"""
    released(project, f"add topics {note} --k 4")
    released(project, f"add labels {note} --labels labels --separator |")
    released(project, "add clusters note --from notes --id row_id,split --features x,y")
    topics = project / "models" / "note_topics"
    edit(topics / "note_topic_input.sql", "}}\n", "}}\nwhere document_id > 9\n")
    edit(topics / "settings.yml", "k: 4", """k: "{{ var('size', 5) | as_number }}\"""")
    edit(topics / "steps" / "steps.yml", "minimum: 0}", "minimum: 0.01}")
    edit(topics / "tables" / "note_topic_terms.sql", "{{ sortyard.t", "-- Mine.\n{{ sortyard.t")
    edit(topics / "tables" / "tables.yml", "Its ten most relevant terms.", "What it is about.")
    (project / "models" / "mine.sql").write_text(
        "select {{ sortyard.settings(ref('note_topic_settings')).k }} as k, count(*) as size "
        "from {{ source('sortyard_raw', 'notes') }}"
    )
    released(project, "refresh")
    (project / "names.csv").write_text("model,id,name\nnote_topics,2,Two\nnote_clusters,1,One\n")
    released(project, "refresh --vars '{note_topics: {stop_words: [filler1]}}'")

    def contents(name, columns="*"):
        query = f"select {columns} from {name} order by all"
        return [
            [pytest.approx(c) if isinstance(c, float) else c for c in row]
            for row in rows(project, query)
        ]

    names = {name for (name,) in rows(project, TABLES)} - {"sortyard_refreshes", "sortyard_drift"}
    columns = {n: ", ".join(f'"{c[0]}"' for c in rows(project, f"describe {n}")) for n in names}
    calls = ["predict_note_labels('login1')", "explain_note_label('login1', 'login')"]
    calls += ["note_similar_documents(20)", "(select predict_note_cluster(0, 0))"]
    before = {name: contents(name, columns.get(name, "*")) for name in [*names, *calls]}
    assert "note_topics" in do(project, "status", "report")
    assert "`sortyard update`" in sortyard(project, "refresh", ok=False)
    assert "`sortyard update`" in dbt(project, "build", ok=False)

    assigned = "select topic_id from note_topic_assignments order by document_id"
    topic_ids, history = (
        rows(project, assigned),
        set(rows(project, f"select {columns['sortyard_fits']} from sortyard_fits")),
    )
    printed = do(project, "update", "update", "refresh")
    # Text is read and classified otherwise since that release. Nothing else is fitted again.
    assert (printed.count(", kept)"), printed.count(" term_version)")) == (1, 2)
    assert history < set(rows(project, f"select {columns['sortyard_fits']} from sortyard_fits"))
    assert sum(map(tuple.__eq__, topic_ids, rows(project, assigned), strict=True)) >= 0.9 * len(
        topic_ids
    )
    assert dict(rows(project, "select topic_id, topic_name from note_topics")).keys() == {
        1,
        2,
        3,
        4,
        5,
    }
    assert value(project, "select topic_name from note_topics where topic_id = 2") == "Two"
    for name, expected in before.items():
        found = rows(project, f"select {columns.get(name, '*')} from {name} order by all")
        assert bool(found) == bool(expected), name
        if name == "note_cluster_selection":
            # The sweep has run again, and has gained some metrics.
            assert not [row for row in expected if row[:4] not in [list(r[:4]) for r in found]]
        elif "_cluster" in name or name in ("note_centroids", "mine"):
            assert list(map(list, found)) == expected, name
    assert "min_score: 0.01" in (project / "sortyard.yml").read_text()
    described = "select comment from duckdb_columns() where (table_name, column_name) = (?, ?)"
    assert value(project, described, "note_topics", "top_terms") == "What it is about."
    left = {path.name for path in (project / "models").glob("[!.]*/**/*.*")}
    assert left == {"note_topic_input.sql", "steps.yml", "note_topic_terms.sql", "tables.yml"}
    assert (
        rows(
            project,
            "from duckdb_tables() where table_name ~ '.*(topic|label)_(settings|k|drift)'",
        )
        == []
    )
