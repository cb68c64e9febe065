"""Ruined data is not published, and scores do not flatter."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from learning import blobs
from made_up import messages, save, start
from support import dbt, do, frame, rows, sortyard, value

pytestmark = pytest.mark.slow

TABLE = messages({"billing": 100, "shipping": 100, "login": 100})
MODELS = (
    "topics --text text --k 3",
    "clusters --features x,y --k 3",
    "labels --text text --labels theme",
)
ACCURACY = "select value from a_label_scores where (split, metric) = ('test', 'precision_at_1')"


@pytest.fixture
def sound(built_once, tmp_path):
    built = built_once("sound", lambda folder: do(start(folder, TABLE, *MODELS), "refresh"))
    return shutil.copytree(built, tmp_path / "sound")


def test_mostly_null_columns_are_refused_until_accepted(sound):
    save(sound, TABLE.assign(text=TABLE.text[::10], x=TABLE.x[::10]))
    refusal = sortyard(sound, "refresh", ok=False)
    assert refusal.count("30 of 300 rows have a result, where 300 of 300 had") == 3
    assert "--accept-regression" in refusal
    assert (
        do(sound, "refresh --accept-regression", "refresh --full-refresh").count("Published") == 2
    )


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"theme": TABLE.theme[::20]}, "15 of 300 rows have labels, where 300 of 300 had"),
        ({"theme": "billing"}, "does not beat always predicting the commonest labels"),
        (
            {"text": messages({"guitar": 100, "cooking": 100, "gardening": 100}).text},
            "3 of 3 ids would retire",
        ),
    ],
)
def test_lost_labels_one_label_and_other_themes_are_refused(sound, column, message):
    save(sound, TABLE.assign(**column))
    assert message in sortyard(sound, "refresh", ok=False)


def test_a_first_fit_must_serve_most_rows_that_are_not_empty(tmp_path):
    unheard = pd.DataFrame({"id": range(1000, 1900)}).assign(
        text=lambda t: "word" + t.id.astype(str)
    )
    project = start(tmp_path, pd.concat([TABLE, unheard]), MODELS[0])
    assert "Only 300 of the 1,200 rows" in sortyard(project, "refresh", ok=False)
    save(project, pd.concat([TABLE, unheard.assign(text=None)]))
    assert "900 empty" in do(project, "refresh")


def test_a_regression_can_be_accepted_after_plain_dbt_has_failed_it(project):
    blobs([(0, 0)], 180).to_csv(project / "points.csv", index=False)
    do(project, "load")
    dbt(project, "build", ok=False)
    assert (
        do(project, "refresh --accept-regression", "refresh --full-refresh").count("Published") == 2
    )


def test_status_says_that_an_empty_run_has_emptied_the_marts(project):
    dbt(project, "run", "--empty")
    assert "`dbt --empty` left" in do(project, "status")
    do(project, "refresh")
    assert json.loads(do(project, "status --json"))["emptied"] == []


def random_labels_on_copies():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}x" for n in random.choice(3000, 12)) for _ in range(200)]
    table = pd.DataFrame(
        {"origin": range(200), "text": texts, "theme": random.choice(list("abcd"), 200)}
    )
    endings = ["", "", " thanks", " order {}"]
    copies = [
        table.assign(text=[t + end.format(n) for n, t in enumerate(texts, 100)]) for end in endings
    ]
    return pd.concat(copies, ignore_index=True).reset_index(names="id")


def test_copies_and_near_copies_share_a_split(tmp_path):
    table = random_labels_on_copies()
    project = start(tmp_path, table[table.origin < 150], MODELS[2])
    splits = "select origin, id, split from raw.rows join a_label_assignments on id = document_id"
    do(project, "refresh --accept-regression")
    assert value(project, ACCURACY) < 0.5
    before = frame(project, splits)
    # These copies have the lowest keys, and must follow the rows that the fit has tested on.
    save(project, pd.concat([table, table[:200].assign(id=range(-200, 0))]))
    assert "rows changed" in do(project, "refresh --accept-regression")
    after = frame(project, splits)
    assert set(after.groupby("origin").split.nunique()) == {1}
    assert set(before.id[before.split == "test"]) < set(after.id[after.split == "test"])


def test_copies_that_the_users_own_split_separates_are_counted(tmp_path):
    table = random_labels_on_copies().assign(part=lambda t: np.where(t.id >= 750, "test", "train"))
    project = start(tmp_path, table, f"{MODELS[2]} --split part")
    assert "near copy of 50 test rows" in do(project, "refresh")


def test_more_labels_and_a_new_label_are_reasons_to_refit(tmp_path):
    table = messages({"billing": 600, "shipping": 600, "guitar": 10})
    is_old = table.theme != "guitar"

    def refresh(is_labelled):
        save(tmp_path, table.assign(theme=table.theme.where(is_labelled)))
        return do(tmp_path, "refresh")

    start(tmp_path, table, MODELS[2])
    refresh(is_old & (table.id % 20 == 0))
    is_labelled = is_old & (table.id % 10 == 0)
    assert "rows changed: 100" in refresh(is_labelled)
    printed = refresh(is_labelled | (table.id >= 1208))
    assert "(fit 2, kept)" in printed
    assert "cannot predict yet: guitar (2)" in printed
    assert "new labels: guitar" in refresh(is_labelled | ~is_old)
    history = """select refresh_id, value, refit_reason from sortyard_drift
        where metric = 'changed_share' and refit_reason like 'rows%'"""
    assert rows(tmp_path, history) == [(2, 1, "rows changed: 100.0%")]


def test_too_few_rows_for_a_test_split_are_named_as_the_reason(tmp_path):
    table = messages({"billing": 4, "shipping": 4}).assign(part="train")
    project = start(tmp_path, table, f"{MODELS[2]} --split part")
    assert "no labelled row was in the test split" in do(project, "refresh --accept-regression")
