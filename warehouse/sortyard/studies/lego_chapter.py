"""The report's chapter on LEGO's color themes, in the bricks' own colors."""

from collections import defaultdict
from dataclasses import replace

from sortyard.store.catalog import Catalog
from sortyard.studies import lego_diagnostics, lego_years
from sortyard.views.report import charts
from sortyard.views.report import topics as any_topics
from sortyard.views.report.parts import Chapter, Row, Section, Waffle

TOPIC_TABLES = any_topics.TopicTables(
    terms="lego_topic_colors",
    typical="lego_typical_sets",
    noun="set",
    size="set_count",
    term_columns="color_name as term, color_hex",
    term_noun="color",
    document_columns=(
        "*, set_rank as document_rank, concat_ws(', ', set_name, release_year) as title"
    ),
)

SHOWN_COLORS = 24
PUBLISHED_K = 40


def chapter(catalog: Catalog, name: str) -> Chapter | None:
    if not (chapter := any_topics.chapter(catalog, name, TOPIC_TABLES)):
        return None
    query = (
        "select *, topic_id || ': ' || topic_name as topic from {} order "
        "by set_count desc, topic_id"
    )
    topics = catalog.rows("lego_topics", query)
    *others, why = chapter.diagnostics
    if why and catalog.settings("lego_topics")["k"] == PUBLISHED_K:
        reason = f"The study follows the legolda analysis, which settled on {PUBLISHED_K}."
        why = replace(why, finding=f"{why.finding} {reason}")
    return replace(
        chapter,
        sections=[
            *chapter.sections,
            _palettes(catalog, topics),
            lego_years.section(catalog, topics),
            _frequencies(catalog),
        ],
        diagnostics=[*lego_diagnostics.sections(catalog, topics), *others, why],
    )


def _frequencies(catalog: Catalog) -> Section:
    colors = catalog.rows("lego_colors", "from {} where piece_count > 0 order by piece_count desc")
    leading = sum(color["piece_share"] for color in colors[:5])
    return Section(
        "Color frequency",
        f"The sets use {len(colors)} colors. {colors[0]['color_name']} leads with "
        f"{colors[0]['piece_share']:.1%} of all pieces, and the first five have {leading:.0%}.",
        ["lego_colors"],
        [charts.bars(colors[:SHOWN_COLORS], "color_name", "piece_share", ".1%", "Share of pieces")],
    )


def _palettes(catalog: Catalog, topics: list[Row]) -> Section:
    bricks, sets = defaultdict(list), defaultdict(list)
    for brick in catalog.rows("lego_topic_palettes", "from {} order by brick_number"):
        bricks[brick["topic_id"]].append((brick["color_hex"], brick["color_name"]))
    for row in catalog.rows("lego_typical_sets", "from {} where set_rank <= 3 order by set_rank"):
        sets[row["topic_id"]].append(row["set_name"])
    plain = sum(palette[89] == palette[0] for palette in bricks.values())
    return Section(
        "The color themes",
        f"Each of the {len(topics)} topics as 100 bricks, over its three most typical sets. In "
        f"{plain} of them, one color has at least 90 bricks.",
        ["lego_topic_palettes", "lego_typical_sets"],
        [
            Waffle(topic["topic"], bricks[topic["topic_id"]], sets[topic["topic_id"]])
            for topic in sorted(topics, key=lambda topic: topic["topic_id"])
        ],
        columns=6,
    )
