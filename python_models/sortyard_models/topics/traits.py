"""What a fit says about each topic, from its terms, whichever engine made it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.projection import spread_in_plane
from sortyard_models.rows import Mask
from sortyard_models.topics import quality
from sortyard_models.topics.naming import VAGUE
from sortyard_models.topics.quality import TopicTerms

# Enough that one is left after the user's merges.
_NEIGHBOURS = 10
_PLEASANTRIES = """
    hi hello hey dear thanks thank thx please pls kindly regards cheers sorry ok okay yes yeah no
    good great fine nice bye morning afternoon help question test none nothing na n-a appreciate
    really just much lot thing things anyone someone something
"""
_SAYS_NOTHING = VAGUE | set(_PLEASANTRIES.split())
_LEADING_TERMS = 5
_LEAST_HELD_SHARE = 0.3


def traits(
    counts: sparse.csr_array,
    sample: Mask,
    main: NDArray[np.intp],
    terms: list[str],
    topic_terms: TopicTerms,
) -> dict[str, Any]:
    """`main` has the sampled rows' topics. The map's distances are Hellinger's."""
    together = quality.co_occurrences(counts, quality.top_terms(topic_terms))
    map_x, map_y = spread_in_plane(np.sqrt(topic_terms)).T
    alike = quality.similarity(topic_terms, topic_terms)
    np.fill_diagonal(alike, -1)
    nearest = quality.top_terms(alike, min(_NEIGHBOURS, len(alike) - 1))
    return {
        "coherence": quality.umass(together),
        "npmi": quality.npmi(together, int(np.count_nonzero(np.diff(counts.indptr)))),
        "exclusivity": quality.exclusivity(topic_terms),
        "map_x": map_x,
        "map_y": map_y,
        "is_junk": _is_junk(counts[sample], main, terms, topic_terms),
        "neighbours": [
            (place + 1, int(other) + 1, alike[place, other])
            for place, others in enumerate(nearest)
            for other in others
        ],
    }


def _is_junk(
    counts: sparse.csr_array, main: NDArray[np.intp], terms: list[str], topic_terms: TopicTerms
) -> list[bool]:
    """Led by words that fit any subject, or by words that most of its documents lack."""
    weights = topic_terms * np.log(topic_terms / topic_terms.mean(axis=0))
    flags = []
    for topic, leading in enumerate(quality.top_terms(weights, _LEADING_TERMS)):
        says_nothing = [set(terms[column].split()) <= _SAYS_NOTHING for column in leading]
        own = counts[np.flatnonzero(main == topic)][:, leading]
        is_held = np.count_nonzero(np.diff(own.indptr)) >= _LEAST_HELD_SHARE * own.shape[0]
        telling = weights[topic, leading].clip(0)
        flags.append(bool(telling @ says_nothing > telling.sum() / 2 or not is_held))
    return flags
