"""Through any sequence of edits, refits and clones, an id keeps its planted theme."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning import cluster_learner, text_learner
from made_up import CENTERS, THEMES, messages
from sortyard_models import fits
from sortyard_models.sketches import Committed, sketch_of

STEPS = st.tuples(
    st.sampled_from(["swap", "add", "drop", "grow", "renew"]), st.integers(0, 5), st.booleans()
)


def learner_of(kind, table):
    k = table.theme.nunique()
    if kind == "clusters":
        return cluster_learner(table[["id", "x", "y"]].rename(columns={"id": "row_id"}), k=k)
    return text_learner(table, k=k, engine=kind)


def themes_of(fit):
    if fit.has("term_counts"):
        owner = pd.Series({word: theme for theme in THEMES for word in THEMES[theme].split()})
        counts = pd.DataFrame(fit.matrix("term_counts").T, fit.value("terms"), fit.value("ids"))
        return counts.groupby(owner).sum().idxmax().to_dict()
    recipe = pd.DataFrame(fit.value("features"))
    places = fit.matrix("centroids") * recipe.scale.to_numpy() + recipe.center.to_numpy()
    nearest = (min(CENTERS, key=lambda theme: ((at - CENTERS[theme]) ** 2).sum()) for at in places)
    return dict(zip(fit.value("ids"), nearest, strict=True))


@pytest.mark.parametrize("kind", ["native", "embedding", "clusters"])
@settings(max_examples=12)
@given(steps=st.lists(STEPS, min_size=3, max_size=5))
def test_an_id_keeps_its_theme_and_a_theme_its_id(kind, steps):
    table, fit, before, meaning = messages(dict.fromkeys(list(THEMES)[:3], 30)), None, {}, {}
    for number, (step, choice, is_cloned) in enumerate([("", 0, False), *steps]):
        present = sorted(set(table.theme))
        absent = [theme for theme in THEMES if theme not in present] or present
        old, new = present[choice % len(present)], absent[choice % len(absent)]
        if step in ("swap", "renew") or (step == "drop" and len(present) > 2):
            table = table[table.theme != old]
        if step in ("swap", "add", "grow", "renew"):
            theme = new if step in ("swap", "add") else old
            table = pd.concat([table, messages({theme: 20 + 5 * choice}, 1000 * number)])
        committed = Committed(fit and json.loads(json.dumps(sketch_of(fit))))
        previous = None if is_cloned else fit
        options = {"is_requested": True, "is_accepted": False}
        fit = fits.decide(learner_of(kind, table), previous, committed, **options).fit

        themes = themes_of(fit)
        assert sorted(themes.values()) == sorted(set(table.theme))
        for group_id, theme in themes.items():
            assert meaning.setdefault(group_id, theme) == theme
            assert before.get(theme, group_id) == group_id
        before = {theme: group_id for group_id, theme in themes.items()}
