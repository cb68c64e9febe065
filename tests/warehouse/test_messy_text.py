"""Made-up tickets with markup, signatures and copies, through the command line."""

import random
import re

import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

from made_up import messages, save, start
from sortyard.published_model import PublishedModel
from support import do, frame, rows, value

pytestmark = pytest.mark.slow

FOOTER = (
    "\n\nExample Ltd trades as Sample Stores and accepts no liability for opinions sent by staff."
)
NEW_FOOTER = (
    "\n\nConsider our planet before printing anything, since trees and forests deserve saving."
)


def messy(table, footer=FOOTER):
    forms = [
        '<div style="font-family:Calibri"><span>{}&nbsp;</span></div>',
        "{}" + footer,
        "{}\n\nCheers,\nAlex Sample",
    ]
    return table.assign(text=[forms[n % 3].format(text) for n, text in enumerate(table.text)])


def test_topics_are_about_the_subject_and_the_wording_is_frozen_with_the_fit(tmp_path):
    table = messages({"billing": 80, "shipping": 80, "login": 80})
    table = pd.concat(
        [messy(table), messy(table[:1]).sample(30, replace=True).assign(id=range(500, 530))]
    )
    project = start(
        tmp_path, table, "topics --text text --k 3", "labels --text text --labels theme"
    )
    do(project, "refresh")
    found = frame(project, "from raw.rows join a_topic_assignments on id = document_id order by id")
    assert adjusted_rand_score(found.theme, found.topic_id) > 0.95
    terms = set(value(project, "select list(term) from a_topic_terms"))
    assert not terms & {"div", "calibri", "nbsp", "liability", "alex"}
    excerpts = value(project, "select list(excerpt) from a_typical_documents")
    assert len(set(excerpts)) == 30
    assert not re.search("<|Example Ltd|Cheers", "".join(excerpts))

    predicted = "select label, round(probability, 6) from predict_a_labels(?)"
    assert rows(project, predicted, f"<b>refund</b>{FOOTER}") == rows(project, predicted, "refund")
    given = pa.table({"document_id": found.id, "text": found.text})
    scored = PublishedModel.read(project / "sortyard.duckdb", "a_topics").score(given)
    assert scored["topic_share"].to_pylist() == pytest.approx(found.topic_share.tolist())

    names = rows(project, "select topic_id, topic_name from a_topics")
    more = messages({"billing": 12, "shipping": 12}, 1000)
    save(project, pd.concat([table, more.assign(text=more.text + NEW_FOOTER)]))
    assert "a_topics (fit 2, new repeated passages" in do(project, "refresh")
    assert rows(project, "from a_topic_terms where term = 'forests'") == []
    assert rows(project, "select topic_id, topic_name from a_topics") == names


def test_scripts_without_spaces_get_topics_named_by_whole_words(tmp_path):
    words = {
        "thai": (["ภาษี ส่วนลด ใบเสร็จ", "พัสดุ ขนส่ง กล่อง"], "ที่ และ ของ"),
        "japanese": (["ログイン パスワード 認証", "追跡番号 荷物 配送"], "が は を について"),
    }
    choose, records = random.Random(0).choice, []
    for script, (themes, joints) in words.items():
        for number in range(120):
            theme = themes[number % 2]
            text = "".join(choose(theme.split()) + choose(joints.split()) for _ in range(6))
            records.append((f"{script}{number}", theme, text))
    project = start(
        tmp_path, pd.DataFrame(records, columns=["id", "theme", "text"]), "topics --text text --k 4"
    )
    do(project, "refresh")
    found = frame(project, "from raw.rows join a_topic_assignments on id = document_id")
    assert adjusted_rand_score(found.theme, found.topic_id) > 0.9
    for name, theme in found.groupby("topic_name").theme.first().items():
        assert set(name.split(", ")) <= set(theme.split())
