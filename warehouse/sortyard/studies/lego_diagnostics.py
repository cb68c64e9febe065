"""What a data scientist asks of LEGO's color themes."""

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, ORANGE, category, chart, number, tips
from sortyard.views.report.parts import Row, Section, Table

SHOWN_PAIRS = 10
# Topics are compared with those of a model about a quarter smaller: 30 beside 40.
SMALLER_K_SHARE = 0.75


def sections(catalog: Catalog, topics: list[Row]) -> list[Section | None]:
    return [_extremes(catalog), _agreement(catalog), _successor(catalog, topics)]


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
        f"TF-IDF, which weighs a color's share of a set by its rarity, is highest for "
        f"{high[0]['color_name']} in “{high[0]['set_name']}”: a rare color "
        f"that fills its set. It is lowest for {low[0]['color_name']} in “{low[0]['set_name']}”: "
        "a few pieces of a common one.",
        ["lego_tf_idf_extremes"],
        [
            charts.bars(high, "pair", "tf_idf", ".2f", "Highest TF-IDF"),
            charts.bars(low, "pair", "tf_idf", ".5f", "Lowest TF-IDF"),
        ],
    )


def _agreement(catalog: Catalog) -> Section | None:
    query = "from {} where metric = 'adjusted_rand' and value is not null order by k"
    rows = catalog.rows("lego_cluster_scores", query)
    if not rows:
        return None
    methods = {"lda": "main topic", "kmeans": "segment"}
    best = max(rows, key=lambda row: row["value"])
    figures = [
        chart(
            [
                row | {"method": methods[row["method"]]}
                for row in rows
                if row["theme_level"] == level
            ],
            f"Agreement with the {level} theme",
            200,
            mark={"type": "line", "point": True},
            encoding={
                "x": number("k", "Number of topics or segments", "d", zero=False),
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
        "Do a set's colors give away the theme that LEGO sells it under? At best, grouped by "
        f"{methods[best['method']]} into {best['k']} groups, the two agree at {best['value']:.2f}, "
        "where chance gives 0 and a perfect match 1 (the adjusted Rand index). A root theme, such "
        "as Town, has several parent themes.",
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
            f"The colors of topic {side[1]}, in the model with {side[0]} topics",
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
        f"From {move['from_k']} topics to {k}",
        f"A model with only {move['from_k']} topics draws other lines. Of the sets in its topic "
        f"{move['from_topic_id']}, {move['document_share']:.0%} are in topic "
        f"{move['to_topic_id']} here. Of its top "
        f"{len(fates)} sets, {sum(row['stays'] for row in top_sets)} stay.",
        ["lego_topic_map", "lego_topic_map_documents", "lego_topic_terms_by_k"],
        [*palettes, Table([f"Top set with {move['from_k']} topics", f"With {k}"], fates)],
        columns=2,
    )
