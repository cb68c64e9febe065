"""The report's chapter on segments of LEGO sets, each drawn as its average bricks."""

from collections import defaultdict
from dataclasses import replace

from sortyard.store.catalog import Catalog
from sortyard.views.report import clusters
from sortyard.views.report.parts import Chapter, Section, Waffle, counted


def chapter(catalog: Catalog, name: str) -> Chapter | None:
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
        finding=f"{chapter.finding} Its main color is {waffles[0].bricks[0][1]}.",
        sections=[section, *chapter.sections[1:]],
    )
