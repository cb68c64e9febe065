"""The report's section on how LEGO's color themes rose and fell."""

from collections import defaultdict

from sortyard.store.catalog import Catalog
from sortyard.views.report.charts import OWN_COLOR, chart, number, tips
from sortyard.views.report.parts import Row, Section, Table, percent

LABELLED_BANDS = 9


def section(catalog: Catalog, topics: list[Row]) -> Section | None:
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
        note=(
            "Here a set that mixes two topics counts in part for each. Each band is a topic, with "
            "its id on the large ones. A year without sets is left blank."
        ),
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
