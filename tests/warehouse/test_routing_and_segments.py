"""Routing, the label queue and skewed segments, through the command line, on made-up rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

from made_up import messages, save, start
from sortyard.published_model import PublishedModel
from support import dbt, do, frame, rows, sortyard, value

pytestmark = pytest.mark.slow


def test_routing_and_what_to_label_next(tmp_path):
    table = messages({"billing": 150, "shipping": 150, "login": 150})
    table["queue"] = table.theme.where(table.id % 3 > 0)
    table["split"] = np.where(table.id % 10 == 1, "test", "train")
    swapped = [2, 152, 302]
    table.loc[swapped, "queue"] = ["login", "billing", "shipping"]
    table.loc[[0, 3, 6], "text"] = "invoice refund parcel courier"
    start(tmp_path, table)
    options = "--from rows --id id --text text --labels queue --separator ;"
    printed = do(
        tmp_path,
        f"add labels a {options} --split split",
        "refresh",
    )
    assert "exactly one label" in printed
    assert "Test accuracy 1.000" in printed

    assigned = frame(
        tmp_path, "from raw.rows join a_label_assignments on id = document_id order by id"
    )
    assert (assigned.predicted_labels == assigned.top_label).all()
    for row in assigned[::45].itertuples():
        found = rows(
            tmp_path,
            "select label, probability from predict_a_labels(?) where is_predicted",
            row.text,
        )
        assert found == [(row.top_label, pytest.approx(row.top_probability, abs=1e-5))]

    queue = frame(tmp_path, "from a_label_queue order by queue_rank")
    assert queue.document_id[0] == 0
    assert not {3, 6} & set(queue.document_id)
    assert not set(queue.document_id) & set(table.id[table.split == "test"])
    suspects = queue.query("reason == 'suspect'").sort_values("document_id")
    assert (suspects.document_id.tolist(), suspects.suggested_label.tolist()) == (
        swapped,
        ["billing", "shipping", "login"],
    )

    table.loc[2, "queue"] = "billing"
    save(tmp_path, table)
    assert "a_labels (fit 1, kept)" in do(tmp_path, "refresh")
    assert (
        value(
            tmp_path,
            "select list_sort(list(document_id)) from a_label_queue where reason = 'suspect'",
        )
        == swapped[1:]
    )

    table.loc[4, "queue"] = "billing;login"
    save(tmp_path, table)
    assert "but 4 has 2: billing, login" in sortyard(tmp_path, "refresh", ok=False)
    assert "exactly one" not in do(
        tmp_path,
        "load",
        f"add labels b {options}",
    )


def customers():
    random = np.random.default_rng(0)
    tier = np.arange(300) % 3
    table = pd.DataFrame(
        {"id": range(300), "tier": tier, "plan": np.where(tier == 2, "gold", "basic")}
    )
    table["spend"] = np.round(20 * 8.0**tier * random.lognormal(0, 0.3, 300), 2)
    table["orders"] = random.poisson(1.5 * 4.0**tier)
    table.loc[[0, 3], "spend"] = [0, -15]
    table.loc[[2, 5], ["spend", "orders"]] = [[300_000, 900], [150_000, 700]]
    return table


def test_skewed_customers_get_their_tiers_with_profiles_and_movements(tmp_path):
    table = customers()
    start(tmp_path, table)
    printed = do(
        tmp_path, "add clusters a --from rows --id id --features spend,orders,plan", "refresh"
    )
    assert "spend is skewed" in printed
    assert "high spend, many orders, plan is gold" in printed
    found = frame(tmp_path, "from raw.rows join a_cluster_assignments on id = row_id order by id")
    assert adjusted_rand_score(found.tier, found.cluster_id) > 0.95
    assert found.is_outlier[[2, 5]].all()

    profiles = frame(tmp_path, "from a_cluster_profiles").set_index(["feature", "cluster_id"])
    quartiles = found.groupby("cluster_id").spend.quantile([0.25, 0.5, 0.75]).unstack()
    assert profiles.loc[
        "spend", ["lower_quartile", "median", "upper_quartile"]
    ].to_numpy() == pytest.approx(quartiles.to_numpy())
    assert set(profiles.loc["orders", "overall_median"]) == {found.orders.median()}
    assert profiles.loc["plan=gold", "share"].tolist() == pytest.approx(
        (found.plan == "gold").groupby(found.cluster_id).mean().tolist()
    )
    centroids = value(
        tmp_path, "select list(value order by value) from a_centroids where feature = 'spend'"
    )
    assert centroids == pytest.approx([20, 160, 1280], rel=0.15)

    given = pa.Table.from_pandas(table.rename(columns={"id": "row_id"}))
    scored = PublishedModel.read(tmp_path / "sortyard.duckdb", "a_clusters").score(given)
    assert scored["distance"].to_pylist() == pytest.approx(found.distance.tolist())
    assert value(tmp_path, "select predict_a_cluster(-15, 1, 'basic')") == found.cluster_name[3]

    small, middle = found.cluster_id[[6, 7]]
    table.loc[[6, 9], ["spend", "orders"]] = [170, 6]
    save(tmp_path, table.drop(7))
    moved = """
        select from_cluster_id, to_cluster_id, row_count from a_cluster_movements
        where from_cluster_id is distinct from to_cluster_id
    """
    do(tmp_path, "refresh")
    assert set(rows(tmp_path, moved)) == {(small, middle, 2), (middle, None, 1)}
    dbt(tmp_path, "run", "--empty")
    dbt(tmp_path, "build")
    assert set(rows(tmp_path, moved)) == {(small, middle, 2), (middle, None, 1)}


def test_returns_net_against_their_basket_or_are_counted(tmp_path):
    lines = [(n, f"item {n % 2} {item}", 2) for n in range(40) for item in range(4)]
    lines += [(0, "item 0 0", -1), (1, "item 1 0", -2), (98, "item 0 0", -3), (2, "item 1 1", -1)]
    table = pd.DataFrame(lines, columns=["id", "item", "quantity"])
    printed = do(start(tmp_path, table, "topics --term item --count quantity --k 2"), "refresh")
    assert "returned more than it bought: 2 items" in printed
    counts = """
        select document_id, sum(term_count) from main_intermediate.a_topic_counts
        where document_id in (0, 1, 2, 98) group by all order by all
    """
    assert rows(tmp_path, counts) == [(0, 7), (1, 6), (2, 8)]
    assert (
        value(tmp_path, "select status from a_topic_assignments where document_id = 98") == "empty"
    )
    found = rows(tmp_path, "select topic_id from predict_a_topic(['item 1 2', 'item 1 3']) limit 1")
    assert found == rows(tmp_path, "select topic_id from a_topic_assignments where document_id = 3")
