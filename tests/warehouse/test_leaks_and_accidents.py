"""Nothing deleted lingers, nothing private opens up, and no result hangs on an accident."""

import json
import os
import shutil
import subprocess
import time

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from made_up import messages, save, start
from support import BIN, connect, do, frame, rows, sortyard, value

TABLE = messages({"billing": 75, "shipping": 75, "login": 75, "guitar": 75})
slow = pytest.mark.slow


@slow
def test_a_deleted_rows_key_and_text_are_gone_after_a_refresh(tmp_path):
    table = TABLE.assign(id=[f"person{number}@example.org" for number in TABLE.id])
    models = "topics --text text", "clusters --features x,y", "labels --text text --labels theme"
    project = start(tmp_path, table, *models)
    do(project, "refresh", "refresh --refit --export out", "report")
    [(key, text)] = rows(project, "select document_id, excerpt from a_typical_documents limit 1")
    assert text in (project / "report.html").read_text()
    save(project, table[table.id != key])
    assert do(project, "refresh").count(", kept)") == 3
    with connect(project) as connection:
        names = connection.sql(
            "select table_schema || '.' || table_name from information_schema.tables"
        )
        places = [name for (name,) in names.fetchall()] + [f"'{f}'" for f in project.glob("out/*")]
        for place in places:
            query = f"from {place} as t where contains(t::varchar, ?) or contains(t::varchar, ?)"
            assert not connection.execute(query, [key, text]).fetchall(), place
    assert text not in (project / "report.html").read_text()
    assert key not in (project / "sortyard-ids.json").read_text()

    before = rows(project, "from predict_a_labels('refund')")
    do(project, "purge")
    assert not [f for f in project.rglob("*") if f.is_file() and key.encode() in f.read_bytes()]
    assert rows(project, "from predict_a_labels('refund')") == before
    assert do(project, "refresh").count(", kept)") == 3


@slow
def test_an_export_loses_the_files_of_tables_that_are_gone_and_no_others(project):
    (project / "models" / "mine.sql").write_text("select 1 as one")
    do(project, "refresh --export out")
    shutil.copy(project / "out" / "mine.parquet", project / "out" / "theirs.parquet")
    (project / "models" / "mine.sql").unlink()
    with connect(project, read_only=False) as connection:
        connection.execute("drop view mine")
    do(project, "refresh --export out")
    assert {file.stem for file in (project / "out").iterdir()} & {"mine", "theirs"} == {"theirs"}


def test_the_draft_is_private_and_sigterm_removes_it(project):
    (project / "sortyard.duckdb").chmod(0o600)
    draft = project / ".sortyard" / "versions" / "sortyard.duckdb" / "draft"
    with subprocess.Popen([BIN / "sortyard", "refresh", "--full-refresh"], cwd=project) as refresh:
        while not (draft / "tmp").exists() and refresh.poll() is None:
            time.sleep(0.02)
        mode = (draft / "sortyard.duckdb").stat().st_mode & 0o777
        refresh.terminate()
    assert (mode, draft.exists()) == (0o600, False)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another owner")
def test_publishing_keeps_the_owner_and_group(project):
    os.chown(project / "sortyard.duckdb", 1234, 4321)
    do(project, "load")
    status = (project / "sortyard.duckdb").stat()
    assert (status.st_uid, status.st_gid) == (1234, 4321)


@pytest.mark.parametrize("command", ["load", pytest.param("refresh --full-refresh", marks=slow)])
def test_a_command_that_changes_nothing_keeps_the_rollback(project, command):
    pd.read_csv(project / "points.csv")[:170].to_csv(project / "points.csv", index=False)
    do(project, command, command, "rollback")
    assert value(project, "select count(*) from raw.points") == 180


@slow
@pytest.mark.parametrize("key", ["moment", "moment,theme"])
def test_a_key_does_not_change_with_the_time_zone(tmp_path, key):
    moments = pd.date_range("2024-01-01", periods=len(TABLE), freq="h", tz="UTC")
    start(tmp_path, TABLE.assign(moment=moments))
    do(tmp_path, f"add labels a --from rows --id {key} --text text --labels theme")
    sortyard(tmp_path, "refresh", env={"TZ": "Asia/Tokyo"})
    assert "(fit 1, kept)" in sortyard(tmp_path, "refresh", env={"TZ": "America/Lima"})
    assert value(tmp_path, "select count_if(split = 'new') from a_label_assignments") == 0


@slow
def test_a_key_that_turns_to_text_changes_no_row(project):
    with (project / "points.csv").open("a") as file:
        file.write("A-1,0.5,0.5\n")
    assert "(fit 1, kept)" in do(project, "refresh")


@slow
def test_one_pasted_log_takes_no_topic(tmp_path):
    log = pd.DataFrame({"id": [999], "text": "token session reset bcd " * 45_000})
    project = start(tmp_path, pd.concat([TABLE, log]), "topics --text text --k 4")
    do(project, "refresh")
    found = frame(
        project, "from raw.rows join a_topic_assignments on id = document_id where id < 999"
    )
    assert adjusted_rand_score(found.theme, found.topic_id) > 0.95


def test_json_holds_no_bare_infinity(project):
    printed = sortyard(project, "sql", "--json", "select 'inf'::double as a, ['nan'::double] as b")
    assert json.loads(printed, parse_constant=pytest.fail) == [{"a": "Infinity", "b": ["NaN"]}]


@slow
def test_a_source_that_lost_its_text_column_says_so(tmp_path):
    project = start(tmp_path, TABLE, "topics --text text --k 4")
    save(project, TABLE.rename(columns={"text": "body"}))
    assert "rows has no column `text`. It has: id, theme, body" in sortyard(
        project, "refresh", ok=False
    )


@pytest.mark.slow
def test_a_word_that_only_a_deleted_row_had_leaves_the_fits(tmp_path):
    table = messages({"billing": 60, "login": 60}).assign(split="train")
    table.loc[0, "text"] = "refund invoice zxqvortlek"
    models = "topics --text text --k 2", "labels --text text --labels theme --split split"
    do(start(tmp_path, table, *models), "refresh")
    places = ["main_intermediate.a_topic_fit", "main_intermediate.a_label_fit", "a_label_terms"]
    has_it = [
        f"select bool_or(contains(t::varchar, 'zxqvortlek')) from {place} as t" for place in places
    ]
    assert [value(tmp_path, query) for query in has_it[:2]] == [True, True]
    calls = (
        "from predict_a_topic('refund invoice'), predict_a_labels('refund invoice') order by all"
    )
    before = rows(tmp_path, calls)
    save(tmp_path, table[1:])
    assert do(tmp_path, "refresh").count("(fit 1, kept)") == 2
    assert [value(tmp_path, query) for query in has_it] == [False] * 3
    assert rows(tmp_path, calls) == before
