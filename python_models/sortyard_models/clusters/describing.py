"""A few words for each cluster that tell it from all the others."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sortyard_models.clusters.recipes import Points, in_own_units

Features = list[dict[str, Any]]

MOST_TRAITS = 3
# By the share of all rows that lie below a cluster's median, less a half.
_NOTABLE, _VERY = 0.15, 0.35
_RECENCY = re.compile(r"recency|(days|weeks|months|time).?since|days.?ago", re.IGNORECASE)
_COUNT = re.compile(
    r"(?:n|num|number.of)[_ ](.+)|(.+?)[_ ]count|(orders|visits|purchases|items)", re.IGNORECASE
)


def descriptions(
    points: Points, labels: NDArray[np.int64], centroids: NDArray[np.float64], features: Features
) -> list[str]:
    if not features[0].get("column_name"):
        leading = np.argsort(points.mean(axis=0) - centroids, axis=1, kind="stable")[
            :, :MOST_TRAITS
        ]
        return [", ".join(features[term]["feature"] for term in terms) for terms in leading]

    is_category = np.array([feature.get("category") is not None for feature in features])
    members = (points[labels == cluster] for cluster in range(len(centroids)))
    medians = np.array(
        [
            np.median(own, axis=0) if len(own) else at
            for own, at in zip(members, centroids, strict=True)
        ]
    )
    # Equal values count half.
    below = np.array([np.sign(median - points).mean(axis=0) / 2 for median in medians])
    # A category stands out where most members have it, and clearly more of them than of all rows.
    has_most = centroids + [feature["center"] for feature in features] > 0.5
    standings = np.where(is_category, np.maximum(centroids * has_most, 0), below)
    names_recency = sum(bool(_RECENCY.search(feature["feature"])) for feature in features) == 1
    columns = dict.fromkeys(feature["column_name"] for feature in features)
    typical = f"typical {', '.join(list(columns)[:MOST_TRAITS])}"

    def describe(cluster: int, detail: int) -> str:
        own = standings[cluster]
        notable = [i for i in np.argsort(-np.abs(own), kind="stable") if abs(own[i]) >= _NOTABLE]
        shown = sorted(notable[: MOST_TRAITS + (detail > 0)])
        return (
            ", ".join(
                _trait(features[i], own[i], names_recency, is_graded=detail > 0) for i in shown
            )
            or typical
        )

    texts = [describe(cluster, 0) for cluster in range(len(centroids))]
    for cluster in _repeated(texts):
        texts[cluster] = describe(cluster, 1)
    for text in {texts[cluster] for cluster in _repeated(texts)}:
        alike = [cluster for cluster in range(len(texts)) if texts[cluster] == text]
        telling = int(np.ptp(centroids[alike], axis=0).argmax())
        for cluster in alike:
            value = in_own_units(
                features[telling],
                (centroids if is_category[telling] else medians)[cluster, telling],
            )
            shown = (
                f"{value:.0%}"
                if is_category[telling]
                else f"{value:,.0f}"
                if abs(value) >= 100
                else f"{value:.3g}"
            )
            texts[cluster] += f" ({features[telling]['feature']} about {shown})"
    return texts


def _repeated(texts: list[str]) -> list[int]:
    counts = Counter(texts)
    return [place for place, text in enumerate(texts) if counts[text] > 1]


def _trait(
    feature: dict[str, Any], standing: float, names_recency: bool, *, is_graded: bool
) -> str:
    name, is_high = feature["feature"], bool(standing > 0)
    if feature.get("category") is not None:
        return f"{feature['column_name']} is {feature['category']}"
    very = "very " * bool(is_graded and abs(standing) >= _VERY)
    if names_recency and _RECENCY.search(name):
        return f"{very}long ago" if is_high else f"{very}recent"
    if found := _COUNT.fullmatch(name):
        things = next(filter(None, found.groups()))
        plural = things if things.lower().endswith("s") else f"{things}s"
        return f"{very}{'many' if is_high else 'few'} {plural}"
    return f"{very}{'high' if is_high else 'low'} {name}"
