"""Scheduled refreshes, on a small project of made-up points."""

import json
import re
import tomllib

import duckdb
import pandas as pd
import pytest

from learning import blobs
from support import REPOSITORY, connect, dbt, rows, sortyard, value

ASSIGNMENTS = "select row_id, cluster_id, distance from point_cluster_assignments"
REASONS = "select list(reason order by fit_id) from sortyard_fits"


def rewrite_points(project, change):
    change(pd.read_csv(project / "points.csv", dtype=str)).to_csv(
        project / "points.csv", index=False
    )


def test_new_rows_are_scored_and_deleted_ones_vanish_without_a_fit(project):
    before = set(rows(project, ASSIGNMENTS))
    added = blobs([(10, 0)], 2, first_id=900)
    rewrite_points(project, lambda points: pd.concat([points[1:], added]))
    assert "point_clusters (fit 1, kept)" in sortyard(project, "refresh")
    after = set(rows(project, ASSIGNMENTS))
    assert [row[0] for row in before - after] == [0]
    assert sorted(row[:2] for row in after - before) == [(900, 2), (901, 2)]
    assert (
        value(
            project, "select value from sortyard_drift where metric = 'changed_share' and is_latest"
        )
        == 3 / 180
    )


def test_vars_are_remembered_and_names_follow_ids_through_refits(project):
    (project / "names.csv").write_text(
        "Model;ID;Name\npoint_clusters;2;It's {{ east }}\nnope;1;x\n"
    )
    printed = sortyard(project, "refresh", "--vars", "{point_clusters: {k: 4}}")
    assert "'x' is not used, since nope has no id 1" in printed
    sortyard(project, "refresh", "--refit", "--select", "point_cluster_fit")
    assert value(project, "select count(*) from point_clusters") == 4
    sortyard(project, "refresh", "--vars", "{point_clusters: null}")

    reasons = ["first fit", "settings changed: k", "refit requested", "settings changed: k"]
    assert value(project, REASONS) == reasons
    assert value(project, "select predict_point_cluster(10, 0)") == "It's {{ east }}"
    assert (
        value(project, "select cluster_name from point_clusters where cluster_id = 2")
        == "It's {{ east }}"
    )
    kept = "select list(fit_id) from main_intermediate.point_cluster_fit where centroids not null"
    assert sorted(value(project, kept)) == [3, 4]
    assert value(project, "select count(distinct fit_id) from sortyard_lineage") == 4
    status = json.loads(sortyard(project, "status", "--json"))
    assert (status["last_refresh"]["refresh_id"], status["vars"]) == (4, {})
    assert status["fits"][0]["scores"]["train_explained_share"] > 0.9


def test_plain_dbt_keeps_the_fit_even_under_full_refresh(project):
    dbt(project, "build", "--full-refresh")
    assert value(project, REASONS) == ["first fit"]


def test_a_source_that_lost_most_of_its_rows_must_be_accepted(project):
    rewrite_points(project, lambda points: points[::3])
    message = sortyard(project, "refresh", ok=False)
    assert re.search("60 rows for raw.points, which had 180.*--accept-row-loss", message)
    assert value(project, "select count(*) from raw.points") == 180
    assert "which had 180" in sortyard(project, "status")
    sortyard(project, "load", "--accept-row-loss")
    assert value(project, "select count(*) from raw.points") == 60


@pytest.mark.slow
def test_a_worse_fit_is_published_only_when_accepted(project):
    blobs([(0, 0)], 180).to_csv(project / "points.csv", index=False)
    published = (project / "sortyard.duckdb").read_bytes()
    message = sortyard(project, "refresh", ok=False)
    assert re.search("explained_share went from 0.9.* to 0.*--accept-regression", message)
    assert (project / "sortyard.duckdb").read_bytes() == published
    sortyard(project, "refresh", "--accept-regression")
    assert "(fit 2, kept)" in sortyard(project, "refresh", "--full-refresh")


def test_bad_input_gives_one_message(project):
    assert "Unknown setting `kk`" in sortyard(
        project, "refresh", "--vars", "{point_clusters: {kk: 4}}", ok=False
    )
    assert "matches nothing" in sortyard(project, "refresh", "--select", "pointt", ok=False)
    assert "YAML mapping" in sortyard(project, "refresh", "--vars", "k=4", ok=False)
    assert "nowhere" in sortyard(project, "sql", "from nowhere", ok=False)
    assert "read-only" in sortyard(project, "sql", "drop table point_clusters", ok=False)
    rewrite_points(project, lambda points: pd.concat([points, points[7:8]]))
    assert 'The key "row_id" repeats: 7 is in 2 rows' in sortyard(project, "refresh", ok=False)
    (project / "points.csv").unlink()
    assert "points.csv does not exist" in sortyard(project, "refresh", ok=False)


def test_users_tables_survive_and_the_marts_are_exported(project):
    with connect(project, read_only=False) as connection:
        connection.execute("create table mine as select 42 as answer")
    (project / "sortyard.duckdb").chmod(0o640)
    sortyard(project, "refresh", "--export", "out")
    assert value(project, "from mine") == 42
    assert (project / "sortyard.duckdb").stat().st_mode & 0o777 == 0o640
    exported = duckdb.sql(f"from '{project}/out/point_clusters.parquet'").fetchall()
    assert exported == rows(project, "from point_clusters")
    names = {path.name for path in (project / "out").iterdir()}
    assert "sortyard_fits.parquet" in names
    assert not any("input" in name or not name.endswith(".parquet") for name in names)


def test_rollback_restores_the_previous_version_and_can_be_undone(project):
    old = (project / "sortyard.duckdb").read_bytes()
    rewrite_points(project, lambda points: points[:-1])
    sortyard(project, "load")
    sortyard(project, "rollback")
    assert (project / "sortyard.duckdb").read_bytes() == old
    sortyard(project, "rollback")
    assert value(project, "select count(*) from raw.points") == 179


def test_a_file_of_a_newer_format_is_refused_untouched(project):
    with connect(project, read_only=False) as connection:
        connection.execute(
            "update sortyard_meta.state set value = '99' where key = 'format_version'"
        )
    content = (project / "sortyard.duckdb").read_bytes()
    for command in ["refresh"], ["load"], ["rollback"], ["status"], ["sql", "select 1"]:
        assert "has format 99" in sortyard(project, *command, ok=False)
    assert "has format 99" in dbt(project, "build", ok=False)
    assert (project / "sortyard.duckdb").read_bytes() == content


def test_versions_agree():
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    package = REPOSITORY / "dbt_project" / "package"
    assert f'version: "{version}"' in (package / "dbt_project.yml").read_text()


@pytest.mark.slow
def test_a_bare_refresh_builds_the_penguins_and_names_the_other_studies(tmp_path):
    assert "There is no var 'lego_k'" in sortyard(
        tmp_path, "refresh", "--vars", "{lego_k: 3}", ok=False
    )
    printed = sortyard(tmp_path, "refresh")
    assert "No data for lego and movies" in printed
    assert value(tmp_path, "select count(*) from penguin_assignments") == 344
