"""The tables and stored macros that explain the demo's models, against pandas and scikit-learn."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from sklearn.preprocessing import StandardScaler

from sortyard_models.dbt_bridge.relations import read_fit
from sortyard_models.topics.lda_engine import stored_model
from support import connect, dbt, do, edit, frame, rows, sortyard, value

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def test_probability_and_relevance_are_the_librarys_and_ldavis(demo):
    with connect(demo) as connection:
        stored = read_fit(connection.table("main_intermediate.lego_topic_fit"))
    model = stored_model(stored)
    found = frame(demo, "select *, color_id::varchar as term from lego_topic_colors")
    table = found.pivot(index="topic_id", columns="term").loc[stored.value("ids")]
    probability, terms = model.topic_terms, stored.value("terms")
    assert table.probability[terms].to_numpy() == pytest.approx(probability)
    overall = (model.term_counts + model.term_prior).sum(axis=0)
    lift = probability / (overall / overall.sum())
    expected = 0.7 * np.log(probability) + 0.3 * np.log(lift)
    assert table.relevance[terms].to_numpy() == pytest.approx(expected, abs=1e-5)


def test_blends_and_palettes(demo):
    colors = frame(demo, "from lego_topic_colors")
    bricks = frame(demo, "from lego_topic_palettes")
    assert set(bricks.groupby("topic_id").size()) == {100}
    counts = bricks.groupby(["topic_id", "color_id"]).size()
    percents = colors.set_index(["topic_id", "color_id"]).probability * 100
    assert percents.sub(counts, fill_value=0).abs().max() < 1
    for topic_id, blend in rows(demo, "select topic_id, color_hex from lego_topics"):
        two = colors[colors.topic_id == topic_id].nlargest(2, "relevance")
        channels = [list(bytes.fromhex(color[1:])) for color in two.color_hex]
        expected = np.average(channels, axis=0, weights=two.probability)
        assert list(bytes.fromhex(blend[1:])) == pytest.approx(expected, abs=0.5)


def set_shares(demo):
    shares = frame(demo, "from lego_set_topics")
    return shares.pivot(index="set_id", columns="topic_id", values="topic_share").fillna(0)


def test_histograms_years_typical_and_similar_sets(demo):
    shares = set_shares(demo)
    bins = value(
        demo,
        """
            select list(document_count order by share_from) from lego_topic_histogram
            where topic_id = 3
        """,
    )
    assert bins == np.histogram(shares[3], 10, (0, 1))[0].tolist()

    years = frame(demo, "from lego_sets").set_index("set_id").release_year
    found = (
        frame(demo, "from lego_topic_years where topic_id = 3")
        .set_index("release_year")
        .topic_share
    )
    expected = shares[3].groupby(years).mean()
    assert found.to_dict() == pytest.approx(expected[expected > 0].to_dict())

    typical = value(
        demo, "select list(topic_share order by set_rank) from lego_typical_sets where topic_id = 3"
    )
    assert typical == shares[3].nlargest(10).tolist()

    own = shares.index[5]
    likeness = np.sqrt(shares.drop(own) * shares.loc[own]).sum(axis=1)
    similar = rows(demo, "select set_id, similarity from lego_similar_sets(?)", own)
    assert [row[1] for row in similar] == pytest.approx(likeness.nlargest(10).tolist())
    assert dict(similar) == pytest.approx(likeness[list(dict(similar))].to_dict())


def test_the_sweep_recommends_the_planted_k_and_maps_topics_across_k(demo):
    assert value(demo, "select distinct k from lego_topic_selection where is_recommended") == 12
    assert value(demo, "select count(distinct fold) from lego_topic_selection") == 5
    assert rows(demo, "from movie_topic_selection") == []
    arriving = """
        select to_topic_id, sum(document_count) from lego_topic_map
        where (from_k, to_k) = (8, 12) group by all
    """
    assert dict(rows(demo, arriving)) == dict(
        rows(demo, "select topic_id, set_count from lego_topics")
    )
    query = """
        select count(*), count_if(moved.to_topic_id = topic_id), count_if(not stays) > 0
        from lego_topic_map_documents as moved join lego_set_assignments using (set_id)
        where (from_k, to_k) = (4, 12)
    """
    assert rows(demo, query) == [(40, 40, True)]


def test_agreement_with_themes_equals_scikit_learns(demo):
    sets = frame(
        demo, "from lego_set_assignments join lego_sets using (set_id) where status = 'ok'"
    )
    query = """
        select value from lego_cluster_scores
        where (method, theme_level, k, metric) = (?, ?, 12, 'adjusted_rand')
    """
    for method, group in ("lda", sets.topic_id), ("kmeans", sets.cluster_id):
        for level in "parent", "root":
            expected = adjusted_rand_score(sets[f"{level}_theme_id"], group)
            assert value(demo, query, method, level) == pytest.approx(expected)


def test_lego_clusters_are_the_nearest_to_the_unit_tf_idf_rows(demo):
    weights = frame(demo, "select set_id, color_id::varchar as term, tf_idf from lego_set_colors")
    with connect(demo) as connection:
        stored = read_fit(connection.table("main_intermediate.lego_cluster_fit"))
    table = weights.pivot(index="set_id", columns="term", values="tf_idf").fillna(0)[
        stored.value("terms")
    ]
    points = table.to_numpy() / np.linalg.norm(table, axis=1, keepdims=True)
    distances = np.linalg.norm(points[:, None] - stored.matrix("centroids"), axis=2)
    found = frame(demo, "from lego_set_assignments").set_index("set_id").cluster_id[table.index]
    assert found.tolist() == stored.vector("ids")[distances.argmin(axis=1)].tolist()


@pytest.mark.parametrize(
    ("name", "assignments", "features"),
    [
        ("penguin", "penguin_assignments", MEASUREMENTS[:2]),
        ("penguin_body", "penguin_body_cluster_assignments", MEASUREMENTS),
    ],
)
def test_assignments_the_stored_macro_and_scikit_learn_agree(demo, name, assignments, features):
    birds = frame(
        demo,
        f"""
        select *, predict_{name}_cluster({", ".join(features)}) as called
        from penguins join {assignments} using (penguin_id) where status = 'ok' order by penguin_id
    """,
    )
    scaler = StandardScaler(with_std=name != "penguin").fit(birds[features])
    centroids = frame(demo, f"from {name}_centroids").pivot(
        index="cluster_id", columns="feature", values="value"
    )
    points = scaler.transform(birds[features])
    expected = KMeans(3, init=scaler.transform(centroids[features]), n_init=1).fit(points)
    assert birds.cluster_id.tolist() == (expected.predict(points) + 1).tolist()
    assert birds.called.tolist() == birds.cluster_name.tolist()
    assert birds.distance.to_numpy() == pytest.approx(expected.transform(points).min(axis=1))
    sizes = dict(rows(demo, f"select cluster_id, member_count from {name}_clusters"))
    assert sizes == birds.cluster_id.value_counts().to_dict()
    widths = value(demo, f"select list(silhouette order by penguin_id) from {name}_cluster_sample")
    assert widths == pytest.approx(silhouette_samples(points, birds.cluster_id), abs=1e-6)


def test_penguin_clusters_against_species(demo):
    found = dict(rows(demo, "from penguin_cluster_scores"))
    assert found["adjusted_rand"] == pytest.approx(0.5724, abs=5e-5)
    birds = frame(
        demo, "from penguins join penguin_assignments using (penguin_id) where status = 'ok'"
    )
    table = rows(demo, "select (cluster_id, outcome), row_count from penguin_cluster_outcomes")
    assert dict(table) == birds.groupby(["cluster_id", "species"]).size().to_dict()
    last = """
        from penguin_cluster_steps
        where iteration = (select max(iteration) from penguin_cluster_steps)
    """
    assert set(rows(demo, f"select cluster_id, feature, value {last}")) == set(
        rows(demo, "select cluster_id, feature, value from penguin_centroids")
    )


def test_augment_applies_the_stored_recipe_to_any_relation(project):
    points = pd.read_csv(project / "points.csv")
    points.assign(kind=np.where(points.x > 5, "east", "west")).to_csv(
        project / "points.csv", index=False
    )
    edit(project / "sortyard.yml", "[x, y]", "[x, y, Kind]\n    missing: impute")
    (project / "models" / "training.sql").write_text(
        "{{ sortyard.augment_clusters(ref('point_cluster_input'), ref('point_cluster_fit')) }}"
    )
    (project / "models" / "others.sql").write_text("""{{ sortyard.augment_clusters(
        "(values (10, 0, 'north'), (null, 0, 'east'), (90, 0, 'east'), (null, null, null))
            as others (x, y, kind)",
        ref('point_cluster_fit')
    ) }}""")
    sortyard(project, "refresh")
    query = "select row_id, cluster_id, {} from {} order by row_id"
    assert rows(project, query.format("cluster_distance", "training")) == rows(
        project, query.format("distance", "point_cluster_assignments")
    )
    assert rows(project, "select cluster_id, cluster_status from others") == [
        *[(2, "ok")] * 3,
        (None, "missing_values"),
    ]
    assert value(project, "select cluster_is_outlier from others where x = 90")
    assert value(project, "select avg(cluster_is_outlier::int) from training") < 0.02
    with pytest.raises(duckdb.Error, match="The feature x is infinite"):
        value(project, "select predict_point_cluster('inf', 0, 'east')")


def test_the_stored_macro_returns_the_stored_predictions(demo):
    with connect(demo) as connection:
        for movie_id, plot in connection.execute(
            "select movie_id, plot from movie_films limit 25"
        ).fetchall():
            called = connection.execute("from predict_movie_genres(?)", [plot]).fetchall()
            stored = connection.execute(
                """
                select genre, probability, is_predicted from movie_genre_predictions
                where movie_id = ? and classifier = 'default' order by probability desc
                """,
                [movie_id],
            ).fetchall()
            assert {genre: is_predicted for genre, _, is_predicted in called} == {
                row[0]: row[2] for row in stored
            }
            assert [row[1] for row in called] == pytest.approx([row[1] for row in stored], abs=1e-5)
    genre, probability, _ = called[0]
    log_odds = value(demo, "select sum(contribution) from explain_movie_genre(?, ?)", plot, genre)
    assert expit(log_odds) == pytest.approx(probability)
    for unknown in "", "qqq zzz", None:
        assert rows(demo, "from predict_movie_genres(?)", unknown) == []
    with pytest.raises(duckdb.Error, match="The fit has no label Opera"):
        rows(demo, "from explain_movie_genre(?, 'Opera')", plot)


def test_label_terms_showcase_and_the_multi_hot_view(demo):
    from sortyard_loaders.sample import GENRE_WORDS

    for genre, term in rows(demo, "select label, term from movie_label_terms where term_rank <= 3"):
        assert term in GENRE_WORDS[genre]
    shown = frame(demo, "from movie_label_showcase where is_right")
    assert len(shown) == 5
    assert shown.predicted_labels.tolist() == shown.actual_labels.tolist()
    genres, matrix = (
        frame(demo, "from movie_genres"),
        frame(demo, "from movie_genre_matrix").set_index("movie_id"),
    )
    expected = pd.crosstab(genres.movie_id, genres.genre).reindex(matrix.index, fill_value=0)
    assert len(matrix) == value(demo, "select count(*) from movie_films")
    assert (matrix == expected).all(axis=None)


@pytest.mark.slow
def test_k_is_automatic_without_k_and_a_fixed_k_needs_no_sweep(project):
    do(project, "add clusters auto --from points --id row_id --features x,y")
    do(project, "add clusters fixed --from points --id row_id --features x --k 2")
    assert "fixed_cluster_sweep" not in dbt(project, "build")
    assert value(project, "select count(*) from auto_clusters") == 3
    assert value(project, "select count(*) from fixed_clusters") == 2


@pytest.mark.slow
def test_stop_colors_and_the_color_and_part_term(own_demo):
    stopped = value(own_demo, "select arg_max(color_id, piece_count) from lego_colors")
    variables = f"{{lego_term: color_part, lego_stop_colors: [{stopped}], lego_sweep: false}}"
    sortyard(own_demo, "refresh", "--select", "tag:lego", "--vars", variables)
    assert value(own_demo, "select bool_and(term ~ '\\d+:.+') from lego_topic_terms")
    colors = frame(own_demo, "from lego_topic_colors")
    assert stopped not in set(colors.color_id)
    assert colors.groupby("topic_id").probability.sum().tolist() == pytest.approx([1] * 12)
    assert rows(own_demo, "from lego_topic_selection") == []
    reasons = "select reason from sortyard_fits where fit_id = 2"
    assert rows(own_demo, reasons) == [("settings changed: upstream",)]
