import pytest

from sortyard_models.clusters.settings import ClusterSettings
from sortyard_models.errors import ModelError
from sortyard_models.text.stop_words import stop_lists
from sortyard_models.topics.settings import TopicSettings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"min_dff": 2}, "Unknown setting `min_dff`. Did you mean `min_df`?"),
        ({"k": 1}, "Bad value 1 for the setting `k`: .* greater than or equal to 2"),
        ({"k": 2.5}, "Bad value 2.5 for the setting `k`"),
        ({"engine": "mallet"}, "Bad value 'mallet' for the setting `engine`"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(ModelError, match=message):
        TopicSettings.check(values)


def test_features_are_required():
    with pytest.raises(ModelError, match="`features` is required"):
        ClusterSettings.check({})


def test_a_language_is_a_code_or_an_english_name():
    assert stop_lists("German") == stop_lists("de")
    assert "und" in stop_lists(["en", "de"])["de"]
    assert stop_lists("none") == {}
    with pytest.raises(ModelError, match="'Klingon' for the setting `language`"):
        stop_lists("Klingon")
