"""The LEGO study, in the bricks' own colors."""

from collections import defaultdict

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, ORANGE, OWN_COLOR, category, chart, number, tips
from sortyard.views.report.parts import Chapter, Row, Section, Table, Waffle, counted
from sortyard.views.report.topics import TopicTables

TOPIC_TABLES = TopicTables(
    terms="lego_topic_colors",
    typical="lego_typical_sets",
    noun="set",
    size="set_count",
    term_columns="color_name as term, color_hex",
    document="concat_ws(', ', set_name, set_id, release_year)",
)

SHOWN_COLORS = 24
SHOWN_PAIRS = 10
# Topics are compared with those of a model about a quarter smaller: 30 beside 40.
SMALLER_K_SHARE = 0.75


def chapter(catalog: Catalog) -> Chapter:
    topics = catalog.rows(
        "lego_topics",
        """
        select *, topic_id || ': ' || topic_name as topic
        from {} order by set_count desc, topic_id
        """,
    )
    if not topics:
        return Chapter("lego", "LEGO")
    sections = [
        _frequencies(catalog),
        _extremes(catalog),
        _palettes(catalog, topics),
        _sizes(topics),
        _years(catalog, topics),
        _agreement(catalog),
        _successor(catalog, topics),
    ]
    return Chapter.of("lego", "LEGO color themes", sections)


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


def _extremes(catalog: Catalog) -> Section:
    pairs = catalog.rows(
        "lego_tf_idf_extremes",
        f"""
        select extreme, set_name, color_name, color_hex, tf_idf,
            concat(set_name, ' (', set_id, '), ', color_name) as pair
        from {{}} join {catalog.table("lego_colors")} using (color_id, color_name)
        where pair_rank <= {SHOWN_PAIRS} order by extreme, pair_rank
        """,
    )
    high, low = ([p for p in pairs if p["extreme"] == end] for end in ("highest", "lowest"))
    return Section(
        "Colors that set a set apart",
        f"TF-IDF is highest for {high[0]['color_name']} in “{high[0]['set_name']}”: a rare color "
        f"that fills its set. It is lowest for {low[0]['color_name']} in “{low[0]['set_name']}”: "
        "a few pieces of a common one.",
        ["lego_tf_idf_extremes"],
        [
            charts.bars(high, "pair", "tf_idf", ".2f", "Highest TF-IDF"),
            charts.bars(low, "pair", "tf_idf", ".5f", "Lowest TF-IDF"),
        ],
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


def _sizes(topics: list[Row]) -> Section:
    return Section(
        "Sets per topic",
        f"“{topics[0]['topic_name']}” is the main topic of "
        f"{counted(topics[0]['set_count'], 'set')}, "
        f"and “{topics[-1]['topic_name']}” of {topics[-1]['set_count']:,}. Each bar blends its "
        "topic's two most relevant colors.",
        ["lego_topics"],
        [charts.bars(topics, "topic", "set_count", ",d", "Sets")],
    )


def _years(catalog: Catalog, topics: list[Row]) -> Section | None:
    by_id = {topic["topic_id"]: topic for topic in topics}
    rows = [
        row | {name: by_id[row["topic_id"]][name] for name in ("topic", "color_hex")}
        for row in catalog.rows(
            "lego_topic_years",
            """
            select release_year, topic_id, topic_share from {}
            where release_year is not null order by release_year, topic_share desc
            """,
        )
    ]
    if not rows:
        return None
    first = rows[0]
    last = next(row for row in rows if row["release_year"] == rows[-1]["release_year"])
    figure = chart(
        rows,
        "Mean share of each year's sets, in each topic's blended color",
        380,
        # A year without sets must not look like a year of white ones.
        view={"fill": "#dde3ea"},
        transform=[{"calculate": "datum.release_year + 1", "as": "next_year"}],
        mark={"type": "bar", "stroke": "#4a525b", "strokeWidth": 0.15, "binSpacing": 0},
        encoding={
            "x": number("release_year", None, "d", zero=False, nice=False) | {"bin": "binned"},
            "x2": {"field": "next_year"},
            "y": number("topic_share", None, ".0%", domain=[0, 1]) | {"stack": "zero"},
            "fill": OWN_COLOR,
            "order": {"field": "topic_id"},
            "tooltip": tips(release_year=None, topic=None, topic_share=".1%"),
        },
    )
    return Section(
        "Topics over the years",
        " ".join(
            f"In {row['release_year']}, “{by_id[row['topic_id']]['topic_name']}” led with "
            f"{row['topic_share']:.0%}."
            for row in (first, last)
        ),
        ["lego_topic_years"],
        [figure],
    )


def _agreement(catalog: Catalog) -> Section | None:
    query = "from {} where metric = 'adjusted_rand' and value is not null order by k"
    rows = catalog.rows("lego_cluster_scores", query)
    if not rows:
        return None
    methods = {"lda": "main topic", "kmeans": "k-means"}
    best = max(rows, key=lambda row: row["value"])
    figures = [
        chart(
            [
                row | {"method": methods[row["method"]]}
                for row in rows
                if row["theme_level"] == level
            ],
            f"Adjusted Rand against the {level} theme",
            200,
            mark={"type": "line", "point": True},
            encoding={
                "x": number("k", "k", "d", zero=False),
                "y": number("value", None),
                "color": category(
                    "method",
                    scale={"domain": list(methods.values()), "range": [BLUE, ORANGE]},
                    legend={"orient": "top"},
                ),
                "tooltip": tips(method=None, k="d", value=".3f"),
            },
        )
        for level in ("parent", "root")
    ]
    return Section(
        "Agreement with LEGO's own themes",
        f"Colors come nearest to the themes with {methods[best['method']]} at k = {best['k']}: an "
        f"adjusted Rand of {best['value']:.3f} against the {best['theme_level']} theme. Chance "
        "gives 0, and a perfect match 1.",
        ["lego_cluster_scores"],
        figures,
        columns=2,
    )


def _successor(catalog: Catalog, topics: list[Row]) -> Section | None:
    """A topic that changed and is still itself: one of whose top sets about seven stay."""
    k = len(topics)
    moves = catalog.rows(
        "lego_topic_map",
        f"""
        select from_k, from_topic_id, map.to_topic_id, document_share from {{}} as map
        join {catalog.table("lego_topic_map_documents")} using (from_k, from_topic_id, to_k)
        where to_k = {k} and is_successor
        group by from_k, from_topic_id, map.to_topic_id, document_share
        order by abs(from_k - {k * SMALLER_K_SHARE}), abs(avg(stays::int) - 0.7), from_topic_id
        limit 1
        """,
    )
    if not moves:
        return None
    [move] = moves
    sides = [(move["from_k"], move["from_topic_id"]), (k, move["to_topic_id"])]
    palettes = [
        charts.bars(
            catalog.rows(
                "lego_topic_terms_by_k",
                f"""
                select color_name, color_hex, sum(probability) as share
                from {{}} join {catalog.table("lego_colors")}
                    on color_id = split_part(term, ':', 1)::int
                where (k, topic_id) = {side} group by all having share >= 0.005
                order by share desc limit 6
                """,
            ),
            "color_name",
            "share",
            ".0%",
            f"The colors of topic {side[1]} at k = {side[0]}",
        )
        for side in sides
    ]
    names = {topic["topic_id"]: topic["topic"] for topic in topics}
    top_sets = catalog.rows(
        "lego_topic_map_documents",
        f"""
        select set_name, stays, to_topic_id
        from {{}} join {catalog.table("lego_sets")} using (set_id)
        where (from_k, from_topic_id) = {sides[0]} and to_k = {k} order by document_rank
        """,
    )
    fates = [
        (row["set_name"], "stays" if row["stays"] else f"leaves for {names[row['to_topic_id']]}")
        for row in top_sets
    ]
    return Section(
        f"From k = {move['from_k']} to k = {k}",
        f"{move['document_share']:.0%} of the sets of topic {move['from_topic_id']} at "
        f"k = {move['from_k']} go to topic {move['to_topic_id']} at k = {k}. Of its top "
        f"{len(fates)} sets, {sum(row['stays'] for row in top_sets)} stay.",
        ["lego_topic_map", "lego_topic_map_documents", "lego_topic_terms_by_k"],
        [*palettes, Table([f"Top set at k = {move['from_k']}", f"At k = {k}"], fates)],
        columns=2,
    )
