"""The LEGO study, in the bricks' own colors."""

from collections import defaultdict
from dataclasses import replace

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts, clusters
from sortyard.views.report import topics as any_topics
from sortyard.views.report.charts import BLUE, ORANGE, OWN_COLOR, category, chart, number, tips
from sortyard.views.report.parts import Chapter, Row, Section, Table, Waffle, counted, percent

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

LABELLED_BANDS = 9
SHOWN_COLORS = 24
SHOWN_PAIRS = 10
# Topics are compared with those of a model about a quarter smaller: 30 beside 40.
SMALLER_K_SHARE = 0.75


def _topics(catalog: Catalog, name: str) -> Chapter | None:
    if not (chapter := any_topics.chapter(catalog, name, TOPIC_TABLES)):
        return None
    query = (
        "select *, topic_id || ': ' || topic_name as topic from {} order "
        "by set_count desc, topic_id"
    )
    topics = catalog.rows("lego_topics", query)
    return replace(
        chapter,
        title="Topics: LEGO colors",
        sections=[
            *chapter.sections,
            _palettes(catalog, topics),
            _years(catalog, topics),
            _frequencies(catalog),
        ],
        diagnostics=[
            _extremes(catalog),
            _agreement(catalog),
            _successor(catalog, topics),
            *chapter.diagnostics,
        ],
    )


def _clusters(catalog: Catalog, name: str) -> Chapter | None:
    if not (chapter := clusters.chapter(catalog, name, "set")):
        return None
    bricks, sets = defaultdict[int, list[tuple[str, str]]](list), defaultdict(list)
    query = f"""
        with shares as (
            select cluster_id, color_name, color_hex, sum(tf) / sum(sum(tf))
                over (partition by cluster_id) as share
            from {{}} join {catalog.table("lego_set_colors")} using (set_id)
                join {catalog.table("lego_colors")} using (color_id, color_name)
            where cluster_id is not null
            group by cluster_id, color_name, color_hex
        )
        select *, round(100 * sum(share) over (partition by cluster_id order by share desc,
            color_name, color_hex)) as last_brick
        from shares order by cluster_id, share desc, color_name, color_hex
    """
    for row in catalog.rows("lego_cluster_assignments", query):
        own = bricks[row["cluster_id"]]
        own += [(row["color_hex"], row["color_name"])] * (int(row["last_brick"]) - len(own))
    query = f"""
        select cluster_id, set_name from {{}} join {catalog.table("lego_sets")} using (set_id)
        qualify row_number() over (partition by cluster_id order by distance, set_id) <= 3
            order by distance
    """
    for row in catalog.rows("lego_cluster_assignments", query):
        sets[row["cluster_id"]].append(row["set_name"])
    waffles = [
        Waffle(
            f"{c['cluster_name']}, {counted(c['member_count'], 'set')}: "
            f"{bricks[c['cluster_id']][0][1]}",
            bricks[c["cluster_id"]],
            sets[c["cluster_id"]],
        )
        for c in clusters.by_size(catalog, name)
        if bricks[c["cluster_id"]]
    ]
    finding = (
        "Each segment's average set as 100 bricks, with its main color and "
        "its three most typical sets."
    )
    section = Section("The segments", finding, ["lego_clusters", "lego_set_colors"], waffles, 6)
    return replace(
        chapter,
        title="Segments: LEGO sets",
        finding=f"{chapter.finding} Its main color is {waffles[0].bricks[0][1]}.",
        sections=[section, *chapter.sections[1:]],
    )


CHAPTERS = {"topics": _topics, "clusters": _clusters}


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


def _years(catalog: Catalog, topics: list[Row]) -> Section | None:
    by_id = {topic["topic_id"]: topic for topic in topics}
    rows = [
        row | {name: by_id[row["topic_id"]][name] for name in ("topic", "color_hex")}
        for row in catalog.rows(
            "lego_topic_years",
            """
            select release_year, topic_id, topic_share, group_size from {}
            where release_year is not null order by release_year, topic_share desc
            """,
        )
    ]
    if not rows:
        return None
    first = rows[0]
    last = next(row for row in rows if row["release_year"] == rows[-1]["release_year"])
    year = number("release_year", None, "d", zero=False, nice=False)
    share = number("topic_share", None, ".0%", domain=[0, 1])
    bands = {
        "transform": [{"calculate": "datum.release_year + 1", "as": "next_year"}],
        "mark": {"type": "bar", "stroke": "#4a525b", "strokeWidth": 0.15, "binSpacing": 0},
        "encoding": {
            "x": year | {"bin": "binned"},
            "x2": {"field": "next_year"},
            "y": share | {"stack": "zero"},
            "fill": OWN_COLOR,
            "order": {"field": "topic_id"},
            "tooltip": tips(release_year=None, topic=None, topic_share=".1%"),
        },
    }
    halos: list[Row] = [{"stroke": "white", "strokeWidth": 4, "strokeJoin": "round"}, {}]
    labels: list[Row] = [
        {
            "data": {"values": _band_labels(rows)},
            # A phone has room only for the id, which the table below spells out.
            "transform": [
                {"calculate": "width > 700 ? datum.topic : datum.topic_id", "as": "label"}
            ],
            "mark": {
                "type": "text",
                "fontSize": 11,
                "limit": 190,
                "align": {"expr": "datum.align"},
                **halo,
            },
            "encoding": {
                "x": year,
                "y": share,
                "text": {"field": "label"},
                "tooltip": tips(topic=None),
            },
        }
        for halo in halos
    ]
    # A year without sets must not look like a year of white ones.
    figure = chart(
        rows,
        "Each year's sets, by topic, in its blended color",
        380,
        view={"fill": "#dde3ea"},
        layer=[bands, *labels],
    )
    decades = catalog.rows(
        "lego_topic_years",
        """
        with sums as (
            select release_year // 10 * 10 as decade, topic_id, sum(topic_share * group_size)
                as size
            from {} where release_year is not null group by all
        )
        select decade, topic_id, size / sum(size) over (partition by decade) as share from sums
        qualify row_number() over (partition by decade order by size desc) <= 3 order by decade,
            share desc
        """,
    )
    leaders = defaultdict(list)
    for row in decades:
        leaders[f"{row['decade']}s"].append(
            f"{by_id[row['topic_id']]['topic']} ({percent(row['share'])})"
        )
    table = Table(
        ["Decade", "First", "Second", "Third"],
        [(d, *top) for d, top in leaders.items()],
        "The leading topics of each decade",
    )
    return Section(
        "Topics over the years",
        " ".join(
            f"In {row['release_year']}, “{by_id[row['topic_id']]['topic_name']}” led with "
            f"{row['topic_share']:.0%}."
            for row in (first, last)
        ),
        ["lego_topic_years"],
        [figure, table],
        note="Here a set that mixes two topics counts in part for each.",
    )


def _band_labels(rows: list[Row]) -> list[Row]:
    """For the largest topics, the middle of each one's widest band that no other label is near."""
    places, tops, totals = [], defaultdict[int, float](float), defaultdict[int, float](float)
    for row in sorted(rows, key=lambda row: row["topic_id"]):
        tops[row["release_year"]] += row["topic_share"]
        totals[row["topic_id"]] += row["topic_share"] * row["group_size"]
        places.append((row, tops[row["release_year"]] - row["topic_share"] / 2))
    start, span = min(tops), max(max(tops) - min(tops), 1)
    labels: list[Row] = []
    for topic_id in sorted(totals, key=lambda topic_id: -totals[topic_id])[:LABELLED_BANDS]:
        own = sorted(
            (p for p in places if p[0]["topic_id"] == topic_id),
            key=lambda p: -p[0]["topic_share"] * p[0]["group_size"] ** 0.3,
        )
        for row, height in own[:30]:
            along = (row["release_year"] - start) / span
            if 0.02 < height < 0.98 and all(
                abs(along - other["along"]) > 0.3 or abs(height - other["topic_share"]) > 0.05
                for other in labels
            ):
                align = "left" if along < 0.1 else "right" if along > 0.9 else "center"
                labels.append(
                    row
                    | {
                        "release_year": row["release_year"] + 0.5,
                        "topic_share": height,
                        "along": along,
                        "align": align,
                    }
                )
                break
    return labels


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
        f"Colors come nearest to the themes by {methods[best['method']]}, with {best['k']} of "
        f"them. They then agree at {best['value']:.2f}, where chance gives 0 and a "
        "perfect match 1 (adjusted Rand). A root theme, such as Town, has several parent themes.",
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
            f"The colors of topic {side[1]} of {side[0]}",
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
        f"{move['document_share']:.0%} of the sets of topic {move['from_topic_id']} of "
        f"{move['from_k']} go to topic {move['to_topic_id']} of {k}. Of its top "
        f"{len(fates)} sets, {sum(row['stays'] for row in top_sets)} stay.",
        ["lego_topic_map", "lego_topic_map_documents", "lego_topic_terms_by_k"],
        [*palettes, Table([f"Top set with {move['from_k']} topics", f"With {k}"], fates)],
        columns=2,
    )
