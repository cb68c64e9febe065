"""Made-up tables with planted themes, and projects built on them through the command line."""

import numpy as np
import pandas as pd

from support import do

THEMES = {
    "billing": "invoice refund charge payment receipt price discount renewal",
    "shipping": "parcel courier tracking delivery postcode warehouse customs doorstep",
    "login": "password username token session lockout reset credentials authenticator",
    "gardening": "compost seedling trowel mulch pruning greenhouse fertiliser roses",
    "guitar": "fretboard amplifier strings chord pickup tuning plectrum capo",
    "cooking": "saucepan simmer garlic recipe oven whisk flour butter",
}
FILLER = ["hello", "please", "help", "today", "customer", "question", "regards", "team", "problem"]
CENTERS = dict(zip(THEMES, [(0, 0), (30, 0), (0, 30), (30, 30), (60, 15), (15, 60)], strict=True))


def messages(sizes, first_id=0):
    """Each row's theme shows in its `text`, and in its place at `x, y`."""
    random, records = np.random.default_rng(abs(first_id)), []
    for theme, size in sizes.items():
        for _ in range(size):
            words = [*random.choice(THEMES[theme].split(), 6), *random.choice(FILLER, 3)]
            words += ["".join(random.choice(list("bcdfg"), 3)) for _ in range(2)]
            place = random.normal(CENTERS[theme], 1)
            records.append((first_id + len(records), theme, " ".join(words), *place))
    return pd.DataFrame(records, columns=["id", "theme", "text", "x", "y"])


def start(folder, table, *models):
    """Each of `models` is the end of an `add` command, such as `topics --text text --k 2`."""
    folder.mkdir(exist_ok=True)
    save(folder, table)
    do(folder, "init .", "load rows.csv")
    for model in models:
        kind, options = model.split(" ", 1)
        do(folder, f"add {kind} a --from rows --id id {options}")
    return folder


def save(folder, table):
    table.to_csv(folder / "rows.csv", index=False)
