"""Merges, trends and the stored macro, through the command line, on made-up messages."""

import json
import shutil

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from made_up import messages, save, start
from sortyard.published_model import PublishedModel
from support import do, edit, frame, rows, sortyard, value

pytestmark = pytest.mark.slow

MONDAY = pd.Timestamp("2026-03-02")
ASSIGNED = "from raw.rows join {}_topic_assignments on id = document_id order by id"


def dated(table, days):
    return table.assign(sent=(MONDAY + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d"))


@pytest.fixture(scope="module")
def table():
    """Ten weeks and a Monday, with none in the third week. Cooking comes only on Mondays."""
    table = messages({"billing": 900, "shipping": 900, "login": 600, "cooking": 440})
    random = np.random.default_rng(0)
    days = random.choice([day for day in range(71) if day // 7 != 2], len(table))
    mondays = random.choice([day for day in range(0, 71, 7) if day != 14], len(table))
    return dated(table, np.where(table.theme == "cooking", mondays, days))


@pytest.fixture(scope="module")
def built(built_once, table):
    def fill(folder):
        start(folder, table)
        options = "--from rows --id id --text text --k 4 --date sent"
        printed = do(folder, f"add topics a {options}", f"add topics b {options} --engine native")
        return printed + do(folder, "refresh")

    return built_once("dated_topics", fill)


@pytest.fixture
def own(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


def test_add_chooses_the_engine_and_writes_it_down(built):
    assert "The engine is embedding, since" in built.with_suffix(".done").read_text()
    assert "engine: embedding" in (built / "sortyard.yml").read_text()


def test_trends_equal_a_count_in_pandas_with_zeros_for_an_empty_week(built):
    found = frame(built, ASSIGNED.format("a"))
    weeks = found.sent.dt.to_period("W").dt.start_time
    expected = pd.crosstab(weeks, found.topic_id).reindex(
        pd.date_range(MONDAY, periods=11, freq="7D"), fill_value=0
    )
    trends = frame(built, "from a_topic_trends")
    counts = trends.pivot(index="period_start", columns="topic_id", values="document_count")
    assert counts.to_numpy().tolist() == expected.to_numpy().tolist()
    assert trends.groupby("period_start").document_share.sum().tolist() == pytest.approx(
        [1, 1, 0] + [1] * 8
    )
    assert trends.groupby("period_start").is_complete.all().tolist() == [True] * 10 + [False]


def test_a_week_that_has_only_begun_moves_nothing(built):
    assert rows(built, "from a_topic_movers where is_rising or is_falling") == []


def test_a_rise_is_flagged_despite_a_mistyped_year_and_missing_dates(own, table):
    more = dated(messages({"login": 90}, 9000), np.arange(90) % 5 + 66)
    more.loc[0, "sent"], more.loc[1, "sent"] = "2062-05-01", None
    save(own, pd.concat([table, more]))
    printed = do(own, "refresh")
    for name in "ab":
        login = frame(own, ASSIGNED.format(name)).query("theme == 'login'").topic_name.mode()[0]
        assert rows(own, f"select topic_name from {name}_topic_movers where is_rising") == [
            (login,)
        ]
        assert f"Rising: {login} (" in printed
    assert "for lack of a date: 1" in printed
    assert value(own, "select count(distinct period_start) from a_topic_trends") == 12


def test_a_column_that_holds_no_dates_is_named(own):
    edit(own / "sortyard.yml", "date: sent", "date: theme")
    assert "The `date` theme holds" in sortyard(own, "refresh", ok=False)


@pytest.mark.parametrize("name", ["a", "b"])
def test_names_merge_and_drop_topics_everywhere_until_they_are_undone(own, name):
    before = frame(own, ASSIGNED.format(name))
    ids = before.groupby("theme").topic_id.agg(lambda ids: ids.mode()[0])
    kept, gone = min(ids.billing, ids.shipping), {max(ids.billing, ids.shipping), ids.cooking}
    lines = [
        f"{name}_topics,{ids.billing},Orders",
        f"{name}_topics,{ids.shipping}, orders",
        f"{name}_topics,{ids.cooking},-",
    ]
    (own / "names.csv").write_text("\n".join(["model,id,name", *lines]))

    for command, fit_count in ("refresh", 1), ("refresh --refit", 2):
        do(own, command)
        assert (
            value(own, "select count(*) from sortyard_fits where model_name = ?", f"{name}_topics")
            == fit_count
        )
        found = frame(own, ASSIGNED.format(name))
        assert set(found.topic_id[found.theme.isin(["billing", "shipping"])]) == {kept}
        assert found.topic_id.notna().all()
        for mart in [
            "topics",
            "topic_terms",
            "document_topics",
            "typical_documents",
            "topic_histogram",
            "topic_trends",
            "topic_movers",
        ]:
            assert set(value(own, f"select list(topic_id) from {name}_{mart}")) == set(ids) - gone
        assert (
            value(own, f"select nearest_topic_id from {name}_topics where topic_id = {kept}")
            == ids.login
        )
        assert value(
            own, f"select sum(probability) from {name}_topic_terms where topic_id = {kept}"
        ) == pytest.approx(1)

    some = found[found.theme != "cooking"][::97]
    for text, expected in zip(some.text, some.topic_share, strict=True):
        assert value(
            own, f"select max(topic_share) from predict_{name}_topic(?)", text
        ) == pytest.approx(expected, abs=0.02)
    given = pa.table({"document_id": some.id, "text": some.text})
    scored = PublishedModel.read(own / "sortyard.duckdb", f"{name}_topics").score(given)
    assert scored["topic_id"].to_pylist() == some.topic_id.tolist()

    (own / "names.csv").unlink()
    do(own, "refresh")
    assert frame(own, ASSIGNED.format(name)).topic_id.tolist() == before.topic_id.tolist()


def test_a_seed_is_text_and_names_its_topic(own):
    name = "It's {{ 1 + 1 }}"
    seeds = {name: ["can't reset my password", "{{ lockout"]}
    edit(
        own / "sortyard.yml",
        "engine: embedding",
        f"engine: embedding\n    seeds: {json.dumps(seeds)}",
    )
    do(own, "refresh")
    assert (
        value(own, "select topic_name from predict_a_topic('<b>password</b> lockout') limit 1")
        == name
    )
    assert rows(own, "from predict_a_topic('')") == []


def test_shuffled_dates_seldom_flag_a_riser(built):
    [compiled] = (built / ".sortyard" / "target" / "compiled").rglob("a_topic_movers.sql")
    random, flagged = np.random.default_rng(0), 0
    with duckdb.connect() as connection:
        connection.execute(
            "attach ':memory:' as sortyard; use sortyard; create schema main_intermediate"
        )
        connection.execute(
            "create table a_topics as select range as topic_id, '' as topic_name from range(30)"
        )
        for _ in range(200):
            drawn = pd.DataFrame({"document_id": range(5000), "topic_share": 1.0, "period": "week"})
            drawn["topic_id"] = random.choice(30, 5000, p=random.dirichlet(np.ones(30)))
            drawn["dated_at"] = MONDAY + pd.to_timedelta(random.integers(0, 100, 5000), "D")
            connection.register("drawn", drawn)
            connection.execute("""
                create or replace table main_intermediate.a_topic_mixtures
                    as select * exclude (period, dated_at), true as is_main from drawn;
                create or replace table main_intermediate.a_topic_dates as
                select document_id,
                    period, dated_at from drawn
            """)
            flagged += bool(connection.sql(compiled.read_text()).filter("is_rising").fetchall())
    assert flagged <= 10
