"""A build redoes only what changed, and gives what a full rebuild with the same fits gives."""

import json
import random
import shutil
import subprocess
import time

import pandas as pd
import pytest

from learning import tagged_texts
from support import BIN, connect, dbt, do, edit, frame, rows, value

pytestmark = pytest.mark.slow

BY_DOCUMENT = {"note_topic_mixtures", "note_label_probabilities"} | {
    f"note_{kind}_{step}" for kind in ("topic", "label", "cluster") for step in ("hashes", "counts")
}
# A record of each run, and a comparison with the run before.
ABOUT_RUNS = "sortyard_refreshes|.*_fit_checks"


def messages(count, seed):
    table = tagged_texts(count, seed).drop(columns="split")
    days = pd.to_timedelta(table.document_id % 90, "D")
    return table.assign(labels=table.labels.str[0], sent=pd.Timestamp("2025-01-01") + days)


@pytest.fixture
def notes(built_once, tmp_path):
    def fill(folder):
        messages(400, 0).to_csv(folder / "notes.csv", index=False)
        columns = "note --from notes --id document_id --text text"
        do(folder, "init .", "load notes.csv", f"add topics {columns} --k 4 --date sent")
        do(folder, f"add labels {columns} --labels labels")
        with (folder / "sortyard.yml").open("a") as file:
            file.write("clusters:\n  note: {from: notes, id: document_id, text: text, k: 3}\n")
        do(folder, "refresh")

    return shutil.copytree(built_once("three_models", fill), tmp_path / "notes")


def build(folder, *arguments):
    """What plain dbt says of each table that is not a fit's."""
    dbt(folder, "run", *arguments)
    nodes = json.loads((folder / "target" / "manifest.json").read_bytes())["nodes"]
    return {
        node["name"]: result["message"]
        for result in json.loads((folder / "target" / "run_results.json").read_bytes())["results"]
        if (node := nodes[result["unique_id"]])["config"]["materialized"] == "kept"
    }


def change(folder, how):
    how(pd.read_csv(folder / "notes.csv")).to_csv(folder / "notes.csv", index=False)
    do(folder, "load")


def test_plain_dbt_reads_only_new_and_edited_documents(notes):
    build(notes)
    assert set(build(notes).values()) == {"KEPT"}

    def add_two_edit_one_delete_one(table):
        table.loc[5, "text"] = "login1 login2 login3"
        return pd.concat([table.drop(7), messages(402, 1)[400:]])

    change(notes, add_two_edit_one_delete_one)
    said = build(notes)
    assert {name for name in said if said[name] == "PATCHED 3"} == BY_DOCUMENT
    counted = "select list(term order by term) from main_intermediate.note_topic_counts"
    assert value(notes, f"{counted} where document_id = 5") == ["login1", "login2", "login3"]
    assert value(notes, f"{counted} where document_id = 7") is None

    fits = rows(notes, "from sortyard_fits order by all")
    assert all(message.startswith("OK") for message in build(notes, "--full-refresh").values())
    assert rows(notes, "from sortyard_fits order by all") == fits


def test_a_name_rebuilds_only_what_shows_it(notes):
    build(notes)
    (notes / "names.csv").write_text("model,id,name\nnote_topics,1,Bills\n")
    do(notes, "load")
    said = build(notes)
    assert value(notes, "select topic_name from note_topics where topic_id = 1") == "Bills"
    assert said["note_topic_counts"] == said["note_label_assignments"] == "KEPT"


def test_the_work_above_a_users_model_stops_if_its_rows_are_the_same(notes):
    model = notes / "models" / "mine.sql"
    model.write_text(
        "{{ config(materialized='table') }} from {{ source('sortyard_raw', 'notes') }}"
    )
    edit(notes / "sortyard.yml", "from: notes", "from: mine")
    build(notes)
    edit(model, "'notes') }}", "'notes') }} order by text")
    assert set(build(notes).values()) == {"KEPT"}
    edit(model, "order by text", "where document_id <> 3")
    assert build(notes)["note_topic_counts"] == "PATCHED 0"
    assert value(notes, "select count(*) from note_topic_assignments") == 399


def test_a_table_that_was_changed_by_hand_or_has_a_hook_is_built_again(notes):
    build(notes)
    with connect(notes, read_only=False) as connection:
        connection.execute("delete from main_intermediate.note_topic_counts where document_id = 1")
        connection.execute("update note_topics set topic_name = 'Mine'")
    hook = "{clusters: {config: {post_hook: 'alter table {{ this }} add column mine int'}}}"
    edit(notes / "sortyard.yml", "k: 3}", f"k: 3, tables: {hook}}}")
    built = {name for name, message in build(notes).items() if message != "KEPT"}
    assert built >= {"note_topic_counts", "note_topics", "note_clusters"}
    assert [name for name, message in build(notes).items() if message != "KEPT"] == [
        "note_clusters"
    ]
    assert value(notes, "select count(*) from note_topics where topic_name = 'Mine'") == 0


def test_models_that_read_the_same_text_alike_tokenise_it_once(notes):
    do(notes, "add topics other --from notes --id document_id --text text --k 3")
    counts = "main_intermediate.{}_topic_counts"
    dbt(notes, "run", "--threads", "1", "--select", "+note_topic_counts", "+other_topic_counts")
    assert rows(notes, f"from {counts.format('other')} order by all") == rows(
        notes, f"from {counts.format('note')} order by all"
    )
    ran = next((notes / "target" / "run").rglob("other_topic_counts.sql")).read_text()
    assert "note_topic_counts" in ran
    assert "regexp" not in ran


def insert(table, draw):
    new = messages(draw.choice([1, 10, 120]), draw.randrange(1000))
    return pd.concat([table, new.assign(document_id=new.document_id + table.document_id.max() + 1)])


def delete(table, draw):
    return table.drop(draw.sample(list(table.index), draw.choice([1, 12])))


def rewrite(table, draw):
    for row in draw.sample(list(table.index), 6):
        column = draw.choice(["text", "text", "labels", "sent"])
        table.loc[row, column] = draw.choice([None, *draw.sample(list(table[column]), 3)])
    return table


def swap_keys(table, draw):
    pair = draw.sample(list(table.index), 2)
    table.loc[pair, "document_id"] = table.document_id[pair[::-1]].to_numpy()
    return table


def rename(folder, draw):
    lines = [
        f"note_{kind},{number},{draw.choice(['Bills', 'Parcels', ''])}\n"
        for kind in ("topics", "clusters")
        for number in (1, 2, 3)
    ]
    (folder / "names.csv").write_text("model,id,name\n" + "".join(lines))


def contents(folder):
    tables = rows(
        folder,
        "select schema_name || '.' || table_name from duckdb_tables() "
        f"where schema_name like 'main%' and not regexp_full_match(table_name, '{ABOUT_RUNS}')",
    )
    # Text and whole numbers decide the order, and are compared exactly.
    found = {name: frame(folder, f"from {name}") for (name,) in tables}
    for name, table in found.items():
        exact = table.select_dtypes(exclude="floating").columns
        found[name] = (
            table.astype(dict.fromkeys(exact, str))
            .sort_values([*exact, *table.columns.difference(exact)])
            .reset_index(drop=True)
        )
    return found


@pytest.mark.parametrize("seed", range(2))
def test_any_history_gives_the_tables_of_a_full_rebuild(notes, tmp_path, seed):
    """Plain dbt writes in place, so a kill leaves some tables new and others old."""
    draw, started = random.Random(seed), time.perf_counter()
    dbt(notes, "run", "--full-refresh")
    duration = time.perf_counter() - started
    for _ in range(4):
        for how in draw.sample([insert, delete, rewrite, swap_keys], 2):
            table = how(pd.read_csv(notes / "notes.csv"), draw)
            table.to_csv(notes / "notes.csv", index=False)
            if draw.random() < 0.3:
                rename(notes, draw)
            do(notes, "load")
            if draw.random() < 0.5:
                run = subprocess.Popen([BIN / "dbt", "run"], cwd=notes, stdout=subprocess.DEVNULL)
                time.sleep(draw.uniform(0.4, 0.9) * duration)
                run.kill()
                run.wait()
                connect(notes, read_only=False).close()
        dbt(notes, "run") if draw.random() < 0.5 else do(notes, "refresh")

        shutil.rmtree(tmp_path / "whole", ignore_errors=True)
        whole = shutil.copytree(notes, tmp_path / "whole")
        dbt(whole, "run", "--full-refresh")
        kept, rebuilt = contents(notes), contents(whole)
        assert kept.keys() == rebuilt.keys()
        for name in kept:
            pd.testing.assert_frame_equal(kept[name], rebuilt[name], atol=1e-5, obj=name)
