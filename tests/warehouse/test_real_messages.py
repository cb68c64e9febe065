"""Topics of Banking77's real messages, as a support lead would use them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, normalized_mutual_info_score

from made_up import save, start
from support import connect, do, edit, frame, rows, value

pytestmark = pytest.mark.slow

ASSIGNED = "from raw.rows join {}_topic_assignments on id = document_id order by id"
CARD_ARRIVAL = ["card_arrival", "card_delivery_estimate"]


@pytest.fixture
def messages(real_data):
    """In a random order, with made-up dates over 26 weeks."""
    table = pd.read_csv(real_data / "more" / "banking77.csv.gz").rename(columns={"doc_id": "id"})
    days = np.random.default_rng(0).integers(0, 182, len(table))
    table["sent"] = pd.Timestamp("2026-01-05") + pd.to_timedelta(days, "D")
    return table.sample(frac=1, random_state=0)


def test_intents_are_found_and_kept_and_sql_agrees(messages, tmp_path):
    start(tmp_path, messages[:11_894], "topics --text text --k 77")
    do(tmp_path, "add topics b --from rows --id id --text text --k 25 --engine native", "refresh")
    before = frame(tmp_path, ASSIGNED.format("a"))
    assert normalized_mutual_info_score(before.label, before.topic_id) > 0.76

    for name, least in ("a", 0.99), ("b", 0.95):
        some = frame(tmp_path, ASSIGNED.format(name)).query("status == 'ok'")[::60]
        with connect(tmp_path) as connection:
            query = f"select topic_id from predict_{name}_topic(?) limit 1"
            found = [connection.execute(query, [text]).fetchall()[0][0] for text in some.text]
        assert (some.topic_id == found).mean() >= least

    save(tmp_path, messages)
    do(tmp_path, "refresh --refit")
    both = before.merge(frame(tmp_path, ASSIGNED.format("a")), on="id")
    assert (both.topic_id_x == both.topic_id_y).mean() >= 0.95


def test_a_new_subject_gets_a_rising_topic_and_ordinary_messages_change_nothing(messages, tmp_path):
    is_subject = messages.label.isin(CARD_ARRIVAL)
    old, ordinary = messages[~is_subject][:10_000], messages[~is_subject][-150:]
    do(start(tmp_path, old, "topics --text text --date sent"), "refresh")
    k = value(tmp_path, "select count(*) from a_topics")
    save(tmp_path, pd.concat([old, ordinary]))
    assert "a_topics (fit 1, kept)" in do(tmp_path, "refresh")

    subject = messages[is_subject][:150].assign(sent=old.sent.max())
    save(tmp_path, pd.concat([old, ordinary, subject]))
    assert "a_topics (fit 2, new subject" in do(tmp_path, "refresh")
    found = frame(tmp_path, ASSIGNED.format("a")).query("label in @CARD_ARRIVAL")
    assert (found.topic_id == k + 1).mean() >= 0.7
    assert (k + 1,) in rows(tmp_path, "select topic_id from a_topic_movers where is_rising")


def test_a_seed_finds_cards_that_have_not_arrived(messages, tmp_path):
    start(tmp_path, messages, "topics --text text --k 25")
    seeds = "{Card not arrived: [my card has not arrived, still waiting for my new card]}"
    edit(tmp_path / "sortyard.yml", "k: 25", f"k: 25\n    seeds: {seeds}")
    do(tmp_path, "refresh")
    found = frame(tmp_path, ASSIGNED.format("a"))
    assert f1_score(found.label.isin(CARD_ARRIVAL), found.topic_name == "Card not arrived") >= 0.6
