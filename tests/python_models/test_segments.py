"""Skewed columns, extreme rows, the choice of k and the descriptions, on made-up tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import StandardScaler

from learning import blobs, cluster_learner, fit, planted_counts, topic_learner
from made_up_tables import KINDS, planted_table
from sortyard_models import dbt_bridge
from sortyard_models.clusters import skew
from sortyard_models.errors import ModelError


def as_added(table, k=None):
    """The learner that `add clusters` would declare, and its fit."""
    numbers = table.select_dtypes("number")
    transforms = {
        name: skew.choose_transform(np.sort(numbers[name].to_numpy(float))) for name in numbers
    }
    rows, settings = (
        table.reset_index(names="row_id"),
        {"transforms": transforms, "scaling": "robust"},
    )
    k = k or fit(dbt_bridge.cluster_sweep(cluster_learner(rows, **settings))).value("recommended_k")
    learner = cluster_learner(rows, k, **settings)
    return learner, fit(learner)


def usual_script(table):
    points = StandardScaler().fit_transform(pd.get_dummies(table))
    found = [KMeans(k, n_init=10, random_state=0).fit_predict(points) for k in range(2, 11)]
    return max(found, key=lambda labels: silhouette_score(points, labels))


@pytest.mark.slow
def test_the_defaults_beat_scaled_k_means_with_the_best_silhouette():
    scores = []
    for kind in KINDS:
        for k in range(2, 9):
            for seed in 100, 101:
                table, groups = planted_table(kind, k, seed)
                found = as_added(table)[1].vector("training_groups"), usual_script(table)
                is_member = groups >= 0
                scores.append(
                    [kind, *(adjusted_rand_score(groups[is_member], f[is_member]) for f in found)]
                )
    means = pd.DataFrame(scores, columns=["kind", "ours", "theirs"]).groupby("kind").mean()
    assert means.ours.mean() > means.theirs.mean()
    assert (means.ours > means.theirs - 0.05).all()


def test_only_long_tailed_amounts_get_a_log():
    random = np.random.default_rng(0)
    spend = np.concatenate(
        [random.lognormal(5, 1.2, 950), np.zeros(40), -random.lognormal(4, 1, 10)]
    )
    heights = np.append(random.normal(170, 10, 999), 17_000)
    chosen = map(
        skew.choose_transform,
        [spend, heights, random.uniform(0, 9, 999), random.normal(size=999) ** 3],
    )
    assert list(chosen) == ["log", "none", "none", "none"]
    assert skew.restored(skew.transformed(spend, 3.0), 3.0) == pytest.approx(spend)


@pytest.mark.parametrize("scaling", ["robust", "none"])
def test_extreme_rows_neither_become_a_cluster_nor_drag_one(scaling):
    table = blobs([(0, 0), (10, 0), (0, 10)])
    extremes = pd.DataFrame({"row_id": [900, 901], "x": [5e3, 5e3], "y": [0, 1.0]})
    stored = fit(cluster_learner(pd.concat([table, extremes]), k=3, scaling=scaling))
    features = pd.DataFrame(stored.value("features"))
    centroids = stored.matrix("centroids") * features.scale.to_numpy() + features.center.to_numpy()
    assert centroids == pytest.approx(
        table.groupby(table.row_id // 60)[["x", "y"]].mean().to_numpy()
    )


def test_two_far_pairs_of_groups_are_four_groups():
    table = blobs([(0, 0), (9, 0), (30, 0), (39, 0)], 100)
    assert (
        fit(dbt_bridge.cluster_sweep(cluster_learner(table, scaling="none"))).value("recommended_k")
        == 4
    )


def test_a_continuum_is_called_one_and_real_groups_are_not():
    cloud = pd.DataFrame(
        np.random.default_rng(0).normal(size=(2000, 2)) @ [[3, 1], [1, 1]], columns=["x", "y"]
    )
    learner, stored = as_added(cloud)
    assert 3 <= len(stored.value("ids")) <= 8
    assert "only divide a continuum" in "".join(learner.remarks(stored))
    learner, stored = as_added(blobs([(0, 0), (9, 9)])[["x", "y"]])
    assert (len(stored.value("ids")), learner.remarks(stored)) == (2, [])


def test_descriptions_are_in_plain_words_and_all_differ():
    table = blobs([(0, 30), (30, 0)]).rename(columns={"x": "days_since_order", "y": "order_count"})
    table["plan"] = ["gold"] * 60 + ["basic"] * 60
    assert fit(cluster_learner(table, k=2)).value("descriptions") == [
        "recent, many orders, plan is gold",
        "long ago, few orders, plan is basic",
    ]
    line = pd.DataFrame({"row_id": range(900), "spend": np.arange(900.0)})
    assert len(set(fit(cluster_learner(line, k=9)).value("descriptions"))) == 9


def test_a_transform_needs_a_feature_of_numbers():
    table = blobs([(0, 0), (9, 9)]).assign(plan="gold")
    with pytest.raises(ModelError, match="`transforms` names `z`"):
        cluster_learner(table, k=2, transforms={"z": "log"})
    with pytest.raises(ModelError, match="`plan` is no number"):
        fit(cluster_learner(table, k=2, transforms={"plan": "log"}))


def test_one_bulk_order_leads_no_topic():
    counts = planted_counts(range(8), 800)
    bulk = pd.DataFrame({"document_id": [99_999], "term": ["pallet"], "term_count": [80_000]})
    stored = fit(topic_learner(pd.concat([counts, bulk]), k=8))
    leading = np.array(stored.value("terms"))[np.argsort(-stored.matrix("term_counts"))[:, :15]]
    assert "pallet" not in leading
