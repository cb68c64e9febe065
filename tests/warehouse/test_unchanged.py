"""A refresh does nothing if, and only if, it would build the same tables."""

import json

import pytest

from support import connect, dbt, do, edit, value

pytestmark = pytest.mark.slow

QUIET = "Nothing has changed"
COUNT = "select count(*) from point_cluster_assignments"


def test_a_quiet_source_costs_no_copy_and_is_told_from_a_dead_job(project):
    do(project, "refresh --export out")
    before, status = (project / "sortyard.duckdb").stat(), json.loads(do(project, "status --json"))
    (project / "points.csv").write_bytes((project / "points.csv").read_bytes())
    printed = do(project, "refresh", "refresh --export out")
    assert printed.count(QUIET) == printed.count("point_clusters (fit 1, kept)") == 2
    assert "Building" not in printed
    after, later = (project / "sortyard.duckdb").stat(), json.loads(do(project, "status --json"))
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert later["last_refresh"] == status["last_refresh"]
    assert later["last_checked_at"] > status["last_checked_at"]

    (project / "out" / "point_clusters.parquet").unlink()
    assert QUIET not in do(project, "refresh", "refresh --full-refresh")
    assert (project / "out" / "point_clusters.parquet").exists()


def test_every_kind_of_change_is_built(project):
    points = project / "points.csv"
    points.write_text(points.read_text() + "900,0,0\n")
    do(project, "load", "refresh", "rollback")
    assert value(project, COUNT) == 180
    do(project, "refresh")
    assert value(project, COUNT) == 181

    dbt(project, "run", "--empty")
    do(project, "refresh")
    assert value(project, COUNT) == 181
    with connect(project, read_only=False) as connection:
        connection.execute("delete from point_cluster_assignments")
    do(project, "refresh")
    assert value(project, COUNT) == 181

    (project / "names.csv").write_text("model,id,name\npoint_clusters,1,One\n")
    do(project, "refresh")
    assert value(project, "select cluster_name from point_clusters where cluster_id = 1") == "One"
    edit(project / "sortyard.yml", "k: 3", "k: 4")
    assert "4 clusters" in do(project, "refresh")
    assert "2 clusters" in do(project, "refresh --vars '{point_clusters: {k: 2}}'")
    assert QUIET in do(project, "refresh --vars '{point_clusters: {k: 2}}'")


def test_a_users_own_model_always_runs(project):
    (project / "models" / "clock.sql").write_text(
        "{{ config(materialized='table') }} select epoch_us(now()) as at"
    )
    do(project, "refresh")
    before = value(project, "from clock")
    do(project, "refresh")
    assert value(project, "from clock") > before
