"""The published and computed reference values, on the real data."""

import shutil

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from support import frame, rows, sortyard, study_dbt, value

CORPUS = """
    select count(distinct set_id), count(distinct color_id), count(*), sum(piece_count)
    from lego_set_colors
"""
WEIGHT = "select tf_idf from lego_set_colors where set_id = ? and color_name = ?"

# Each builds the studies at their full size.
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def published(built_once, real_data):
    options = ["--data", real_data, "--vars", "{lego_corpus: published}", "--select", "tag:lego"]
    return built_once("published", lambda folder: sortyard(folder, "refresh", *options))


def test_the_default_lego_corpus(studies):
    assert rows(studies, CORPUS) == [(10_643, 129, 92_607, 1_888_830)]
    assert value(studies, WEIGHT, "3450-1", "Sand Green") == pytest.approx(3.554638, abs=1e-6)
    assert value(studies, WEIGHT, "1651-2", "Maersk Blue") == pytest.approx(2.650913, abs=1e-6)


def test_the_published_lego_corpus(published):
    assert rows(published, CORPUS) == [(10_713, 125, 93_049, 1_929_178)]
    assert value(published, WEIGHT, "3450-1", "Sand Green") == pytest.approx(3.554409, abs=1e-6)
    assert value(published, WEIGHT, "1651-2", "Maersk Blue") == pytest.approx(2.653406, abs=1e-6)
    assert value(published, WEIGHT, "10214-1", "Red") == pytest.approx(0.002560, abs=1e-6)


def test_parent_and_root_themes_differ(published):
    query = """
        select count(distinct parent_theme_id), count(distinct root_theme_id),
            count_if(parent_theme_id <> root_theme_id)
        from lego_sets where piece_count > 0
    """
    assert rows(published, query) == [(136, 108, 2146)]


def test_k_means_agrees_with_the_themes_once_sets_are_joined_by_key(published):
    query = """
        select value from lego_cluster_scores
        where (method, k, theme_level, metric) = ('kmeans', 40, 'parent', 'adjusted_rand')
    """
    assert value(published, query) > 0.06


def test_the_bound_is_at_most_two_percent_above_the_published_one_at_every_k(published):
    figures = [9.918, 8.830, 8.439, 8.355, 8.297, 8.267, 8.258, 8.215, 8.197, 8.174, 8.202]
    query = """
        select k, avg(value), count(fold) from lego_topic_selection
        where metric = 'perplexity_bound' group by k order by k
    """
    grid, bounds, folds = zip(*rows(published, query), strict=True)
    assert (grid, set(folds)) == ((10, 20, 30, 35, 40, 45, 50, 55, 60, 75, 100), {5})
    assert (np.array(bounds) <= np.array(figures) * 1.02).all()


def test_the_default_classifier_on_the_plots(studies):
    query = "select metric, value from movie_label_scores where split = 'test'"
    scores = dict(rows(studies, query))
    assert scores["micro_f1"] >= 0.46
    assert scores["macro_f1"] >= 0.06


def test_the_default_classifier_on_reuters_modapte(real_data, tmp_path):
    sortyard(tmp_path, "init", ".")
    sortyard(tmp_path, "load", real_data / "more" / "reuters21578.csv.gz", "--as", "reuters")
    (tmp_path / "models" / "modapte.sql").write_text("""
        with pairs as (
            select newid, lewissplit, title, body, unnest(string_split(topics, '|')) as topic
            from raw.reuters where has_topics = 'YES' and lewissplit in ('TRAIN', 'TEST')
        )
        select * exclude (topic), list(topic) as topics from pairs
        where topic in (select topic from pairs group by all having count(distinct lewissplit) = 2)
        group by all
    """)
    options = "--id newid --text title --text body --labels topics --split lewissplit"
    sortyard(tmp_path, "add", "labels", "story", "--from", "modapte", *options.split())
    sortyard(tmp_path, "refresh")
    sizes = (
        "select count_if(split <> 'test'), count_if(split = 'test') from story_label_assignments"
    )
    assert rows(tmp_path, sizes) == [(7770, 3019)]
    assert value(tmp_path, "select count(distinct label) from story_scores_by_label") == 90
    scores = dict(
        rows(tmp_path, "select metric, value from story_label_scores where split = 'test'")
    )
    assert scores["micro_f1"] >= 0.87
    assert scores["macro_f1"] >= 0.47


@pytest.mark.parametrize("file", ["penguins_seaborn.csv", "penguins_raw.csv"])
def test_other_spellings_of_the_penguins_give_the_same_clusters(file, demo, real_data, tmp_path):
    sortyard(tmp_path, "load", real_data / "more" / file, "--as", "penguins")
    sortyard(tmp_path, "refresh")
    assert file in sortyard(tmp_path, "status")
    # One file lists the species in another order, so penguins are known by what was measured.
    bird = "(species, island, bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g, sex)"
    for table in "penguin_assignments", "penguin_body_cluster_assignments":
        query = f"""
            select list_sort(list({bird})) from penguins join {table} using (penguin_id)
            group by cluster_id order by 1
        """
        assert len(rows(demo, query)) == 4
        assert rows(tmp_path, query) == rows(demo, query)


def test_movie_topics_are_not_led_by_markup_or_first_names(studies):
    leading = set(
        value(studies, "select list(term) from movie_topic_terms where relevance_rank <= 3")
    )
    assert not leading & {"com", "www", "http", "ref", "cite", "url"}
    assert (
        len(
            leading
            & {"tom", "jack", "john", "sam", "mary", "david", "paul", "george", "joe", "jerry"}
        )
        <= 1
    )
    assert value(studies, "select count(distinct topic_name) from movie_topics") == 50


def test_every_set_comes_out(studies):
    query = "select status, count(*), count(topic_id), count(cluster_id) from lego_set_assignments"
    assert rows(studies, f"{query} group by all order by all") == [
        ("empty", 1030, 0, 0),
        ("ok", 10_643, 10_643, 10_643),
    ]


def test_the_published_movie_split(studies):
    assert value(studies, "select count(*) from movie_topic_assignments") == 6785
    assert value(studies, "select count(distinct genre) from movie_genres") == 293
    splits = dict(rows(studies, "select movie_id, split from movie_splits"))
    assert [list(splits.values()).count(s) for s in ("train", "devtest", "test")] == [
        3322,
        1424,
        2035,
    ]
    assert len(splits) == 6781
    assert [splits[key] for key in ("27545105", "9208103", "2641743")] == [
        "train",
        "devtest",
        "test",
    ]


def test_movie_terms_equal_tfidf_vectorizer_fitted_without_the_test_split(studies):
    films = frame(studies, "from movie_films left join movie_splits using (movie_id)")
    found = frame(studies, "from movie_terms")
    settings = "from sortyard_fits where model_name = 'movie_labels'"
    assert value(studies, f"select settings ->> 'log_counts' {settings}") == "true"
    counts = frame(studies, "from main_intermediate.movie_label_counts")
    tokens = (
        counts.loc[counts.index.repeat(counts.term_count)].groupby("document_id").term.agg(list)
    )
    films["plot"] = [tokens.get(key, []) for key in films.movie_id]
    vectorizer = TfidfVectorizer(
        analyzer=list, vocabulary=sorted(set(found.term)), sublinear_tf=True
    )
    expected = vectorizer.fit(films["plot"][films.split != "test"]).transform(films["plot"])
    places = {key: row for row, key in enumerate(films.movie_id)}
    cells = expected[found.movie_id.map(places), found.term.map(vectorizer.vocabulary_)]
    assert len(found) == expected.nnz
    assert np.abs(np.asarray(cells).ravel() - found.tf_idf).max() < 1e-6


def test_plain_dbt_builds_the_real_studies(real_data, tmp_path):
    sortyard(tmp_path, "load", "--data", real_data)
    for command in "run", "test":
        assert "ERROR=0 SKIP=0" in study_dbt(tmp_path, command)


def test_one_percent_more_is_scored_without_a_fit_or_a_changed_assignment(
    studies, real_data, tmp_path
):
    data = shutil.copytree(
        real_data,
        tmp_path / "data",
        ignore=shutil.ignore_patterns("more"),
        copy_function=shutil.copyfile,
    )
    for folder in data / "lego", data / "movies":
        folder.chmod(0o755)
    shutil.unpack_archive(data / "movies" / "MovieSummaries.tar.gz", data / "movies")
    files = [data / "lego" / "sets.csv", data / "movies" / "MovieSummaries" / "plot_summaries.txt"]
    whole = [file.read_bytes() for file in files]
    for file, content in zip(files, whole, strict=True):
        lines = content.splitlines(keepends=True)
        file.write_bytes(b"".join(line for number, line in enumerate(lines) if number % 100 != 50))
    tables = ["lego_set_assignments", "movie_topic_assignments", "movie_splits", "sortyard_fits"]
    tables += ["movie_genre_predictions"]

    sortyard(tmp_path, "refresh", "--data", data)
    before = {table: set(rows(tmp_path, f"from {table}")) for table in tables}
    for file, content in zip(files, whole, strict=True):
        file.write_bytes(content)
    sortyard(tmp_path, "refresh")

    after = {table: set(rows(tmp_path, f"from {table}")) for table in tables}
    assert after.pop("sortyard_fits") == before["sortyard_fits"]
    assert all(before[table] < after[table] for table in after)
    assert value(tmp_path, "select count_if(split = 'new') from movie_splits") == 68
    assert value(tmp_path, "select count(topic_id) from lego_set_assignments") == 10_643
