"""Made-up tables of customers with planted groups, of four kinds."""

import numpy as np
import pandas as pd

KINDS = ("round", "skewed", "outliers", "categories")


def planted_table(kind, k, seed):
    """The features, and each row's group. An outlier's group is -1."""
    random = np.random.default_rng([seed, k, KINDS.index(kind)])
    dimensions, size = random.integers(2, 6), random.integers(300, 1500)
    groups = random.choice(k, size, p=random.dirichlet(np.full(k, 6)))
    centres = random.uniform(-1, 1, (k, dimensions)) * random.uniform(5, 10)
    points = centres[groups] + random.normal(size=(size, dimensions))
    if kind == "skewed":
        points = np.exp((points - points.min(axis=0)) * random.uniform(0.2, 0.5, dimensions))
    if kind == "outliers":
        rows = random.choice(size, random.integers(2, size // 100 + 3), replace=False)
        points[rows] += random.normal(size=(len(rows), dimensions)) * random.uniform(30, 300)
        groups[rows] = -1
    table = pd.DataFrame(points * 10.0 ** random.integers(0, 4, dimensions)).add_prefix("x")
    if kind == "categories":
        usual = random.integers(0, 3, k)[groups]
        table["plan"] = np.array(list("abc"))[
            np.where(random.random(size) < 0.85, usual, random.integers(0, 3, size))
        ]
        table["region"] = random.choice(["north", "south"], size)
    return table, groups
