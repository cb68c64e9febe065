"""`sortyard.yml`, the nodes made from it, and what selections and dbt's own options may do."""

import json
import shutil

import duckdb
import pandas as pd
import pytest

from learning import blobs, tagged_texts
from sortyard.dbt.generator import generate
from sortyard.dbt.project import Project
from sortyard.errors import CommandError
from support import commit, dbt, do, edit, rows, run, sortyard, value

FITS = "select list(reason order by fit_id) from sortyard_fits"


@pytest.fixture
def notes(built_once, tmp_path):
    def fill(folder):
        tagged_texts(120).to_csv(folder / "notes.csv", index=False)
        do(folder, "init .", "load notes.csv")
        do(folder, "add topics note --from notes --id document_id --text text --k 4", "refresh")

    return shutil.copytree(built_once("notes", fill), tmp_path / "notes")


@pytest.mark.slow
def test_add_changes_one_file_and_keeps_its_comments(notes):
    edit(notes / "sortyard.yml", "k: 4", "k: 4  # As many as teams.")
    commit(notes)
    do(notes, "add topics auto --from notes --id document_id --text text")
    nodes = dbt(notes, "ls", "--quiet", "--select", "tag:auto_topics").split()
    # With a sweep, the hashes, the merges and the stored macro.
    assert len(nodes) <= 22
    assert run("git", "status", "--short", cwd=notes) == " M sortyard.yml\n"
    assert "k: 4  # As many as teams." in (notes / "sortyard.yml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k: 3", "kk: 3", "line 14: Unknown setting `kk`. Did you mean `k`?"),
        ("k: 3", "k: 1", "line 14: Bad value 1 for the setting `k`"),
        ("k: 3", "k: 3\n    k: 4", "line 15: found duplicate key"),
        ("k: 3", "k: {jinja: var('size')}", "line 14: .* the var size is not set"),
        ("k: 3", "gates:\n      min_scor: 1", "line 15: .* Did you mean `min_score`"),
        ("k: 3", "tables: {centroid: false}", "line 14: .* Did you mean `centroids`"),
        ("from: points", "from: pints", "line 7: .* Did you mean `points`"),
        ("    id: row_id\n", "", "line 6: The setting `id` is required"),
        ("clusters:", "cluster:", "line 5: Unknown section"),
        ("path:", "file:", "line 4: Unknown option `file`"),
    ],
)
def test_a_mistake_is_given_its_line(project, old, new, message):
    edit(project / "sortyard.yml", old, new)
    with pytest.raises(CommandError, match=message):
        generate(Project(project), {})


def test_the_generator_removes_its_own_files_and_no_others(project):
    folder = project / "models" / ".sortyard" / "point_clusters"
    (folder / "mine.txt").write_text("mine")
    edit(project / "sortyard.yml", "point:", "dot:")
    generate(Project(project), {})
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]
    assert (folder.with_name("dot_clusters") / "dot_cluster_fit.py").exists()


@pytest.mark.slow
def test_no_selection_stores_a_fit_of_stale_steps_or_old_settings(notes):
    edit(notes / "sortyard.yml", "k: 4", "k: 3")
    dbt(notes, "run", "--select", "note_topic_fit")
    assert value(notes, FITS) == ["first fit", "settings changed: k"]
    new = pd.DataFrame({"document_id": range(500, 560), "text": "guitar amplifier strings"})
    pd.concat([tagged_texts(120), new]).to_csv(notes / "notes.csv", index=False)
    do(notes, "load")
    stale = dbt(notes, "run", "--select", "note_topic_vocabulary+", ok=False)
    assert "note_topic_wording is older than its rows or settings" in stale
    do(notes, "refresh --select note_topic_fit")
    assert value(notes, "select count(*) from note_topic_terms where term = 'guitar'") == 3


@pytest.mark.slow
def test_what_a_selection_leaves_unapplied_is_reported(project):
    (project / "models" / "mine.sql").write_text("from {{ source('sortyard_raw', 'points') }}")
    (project / "names.csv").write_text("model,id,name\npoint_clusters,1,Near\n")
    printed = do(project, "refresh --select mine --vars '{point_clusters: {k: 2}, other: 1}'")
    assert "point_clusters was not selected, so the change to its var and names" in printed
    assert "the var other is not applied" in printed


def test_dbts_own_settings_do_not_defeat_a_refresh(project):
    with (project / "profiles.yml").open("a") as file:
        file.write("    prod: {type: duckdb, path: prod.duckdb}\n")
    refusal = sortyard(project, "refresh", env={"DBT_ENGINE_TARGET": "prod"}, ok=False)
    assert "must take its path from SORTYARD_DB" in refusal
    assert not (project / "prod.duckdb").exists()
    selector = {"name": "few", "default": True, "definition": "point_cluster_input"}
    (project / "selectors.yml").write_text(json.dumps({"selectors": [selector]}))
    edit(project / "sortyard.yml", "k: 3", "k: 3\n    gates: {min_score: 0.999}")
    env = {"DBT_EXCLUDE_RESOURCE_TYPES": "test", "DBT_ENGINE_INDIRECT_SELECTION": "empty"}
    assert "min_score: 0.999" in sortyard(project, "refresh", env=env, ok=False)


@pytest.mark.slow
def test_only_marts_are_exported_whatever_their_schema(project):
    (project / "macros" / "schemas.sql").write_text("""{% macro generate_schema_name(name, node) -%}
        {{ generate_schema_name_for_env(name, node) }}{%- endmacro %}""")
    do(project, "refresh --export out")
    names = {path.stem for path in (project / "out").iterdir()}
    assert "point_clusters" in names
    assert not [name for name in names if name.endswith(("_input", "_fit", "_checks"))]


@pytest.mark.slow
def test_a_source_and_a_view_in_an_attached_database(project):
    with duckdb.connect(project / "crm.duckdb") as connection:
        connection.from_df(blobs([(0, 0), (9, 9)])).create("people")
    edit(project / "profiles.yml", "threads: 2", "attach: [{path: crm.duckdb, read_only: true}]")
    source = {"name": "crm", "database": "crm", "schema": "main", "tables": [{"name": "people"}]}
    (project / "models" / "crm.yml").write_text(json.dumps({"sources": [source]}))
    (project / "models" / "seen.sql").write_text("from {{ source('crm', 'people') }}")
    do(project, "add clusters a --from crm.people --id row_id --features x,y --k 2", "refresh")
    do(project, "add clusters b --from seen --id row_id --features x,y --k 2", "refresh")
    for table in "a_clusters", "b_clusters":
        assert value(project, f"select list(member_count) from {table}") == [60, 60]


@pytest.mark.slow
def test_rename_keeps_fits_ids_and_names_and_remove_leaves_nothing(project):
    (project / "names.csv").write_text("model,id,name\npoint_clusters,2,East\n")
    do(project, "refresh --export out --vars '{point_clusters: {k: 4}}'")
    (project / "out" / "mine.parquet").touch()
    before = rows(project, "from point_cluster_assignments")
    assert "dot_clusters (fit 2, kept)" in do(project, "rename point_clusters dot")
    assert rows(project, "from dot_cluster_assignments") == before
    assert value(project, "select cluster_name from dot_clusters where cluster_id = 2") == "East"

    (project / "models" / "mine.sql").write_text("from {{ ref('dot_clusters') }}")
    assert "dot_clusters" in sortyard(project, "remove", "dot_clusters", ok=False)
    assert "East" in (project / "names.csv").read_text()
    (project / "models" / "mine.sql").unlink()
    do(project, "refresh --export out", "remove dot_clusters")
    names = """select table_name from information_schema.tables union all
        select function_name from duckdb_functions() where not internal union all
        select value from sortyard_meta.state union all
        select model_name from sortyard_meta.models"""
    left = [name for (name,) in rows(project, names)] + [
        p.name for p in (project / "out").iterdir()
    ]
    assert "mine.parquet" in left
    assert not [name for name in left if "_cluster" in name or "_centroids" in name]
