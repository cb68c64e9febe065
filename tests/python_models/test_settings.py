import pytest

from sortyard_models.clusters.settings import ClusterSettings
from sortyard_models.errors import ModelError
from sortyard_models.stop_words import stop_word_table
from sortyard_models.topics.settings import TopicSettings


@pytest.mark.parametrize(
    ("meta", "message"),
    [
        ({"sortyard": {"min_dff": 2}}, "Unknown setting `min_dff`. Did you mean `min_df`?"),
        ({"sortyard": {"k": 1}}, "Bad value 1 for the setting `k`: .* greater than or equal to 2"),
        ({"sortyard": {"k": 2.5}}, "Bad value 2.5 for the setting `k`"),
        ({"sortyard": {"engine": "mallet"}}, "Bad value 'mallet' for the setting `engine`"),
        ({"sortyard": {"overrides": 30}}, "are a mapping"),
        ({"k": 20}, "Move the setting `k` under `meta: sortyard:`"),
    ],
)
def test_a_bad_setting_is_named(meta, message):
    with pytest.raises(ModelError, match=message):
        TopicSettings.from_meta(meta)


def test_a_var_overrides_settings_and_other_meta_is_left_alone():
    meta = {"owner": "support", "sortyard": {"k": 20, "seed": 3, "overrides": {"k": "30"}}}
    settings = TopicSettings.from_meta(meta)
    assert (settings.k, settings.seed) == (30, 3)


def test_features_are_required():
    with pytest.raises(ModelError, match="`features` is required"):
        ClusterSettings.from_meta({})


def test_a_language_is_a_code_or_an_english_name():
    assert stop_word_table("German") == stop_word_table("de")
    assert "und" in stop_word_table(["en", "de"])["term"].to_pylist()
    assert stop_word_table("none").num_rows == 0
    with pytest.raises(ModelError, match="'Klingon' for the setting `language`"):
        stop_word_table("Klingon")
