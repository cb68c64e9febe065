"""Made-up sets, each built from one or two planted palettes, in Rebrickable's format."""

import csv
import gzip
import io
from collections import Counter
from pathlib import Path
from random import Random

from sortyard_loaders.study_tables import LEGO_FILE_STEMS

SET_COUNT = 1_500
PART_COUNT = 120
UNKNOWN_COLOR = -1

# fmt: off
COLORS = {
    UNKNOWN_COLOR: ("[Unknown]", "0033B2"), 0: ("Black", "05131D"), 1: ("Blue", "0055BF"),
    2: ("Green", "237841"), 3: ("Dark Turquoise", "008F9B"), 4: ("Red", "C91A09"),
    5: ("Dark Pink", "C870A0"), 6: ("Brown", "583927"), 7: ("Light Gray", "9BA19D"),
    8: ("Dark Gray", "6D6E5C"), 10: ("Bright Green", "4B9F4A"), 14: ("Yellow", "F2CD37"),
    15: ("White", "FFFFFF"), 19: ("Tan", "E4CD9E"), 22: ("Purple", "81007B"),
    25: ("Orange", "FE8A18"), 26: ("Magenta", "923978"), 27: ("Lime", "BBE90B"),
    28: ("Dark Tan", "958A73"), 29: ("Bright Pink", "E4ADC8"), 30: ("Medium Lavender", "AC78BA"),
    31: ("Lavender", "E1D5ED"), 33: ("Trans-Dark Blue", "0020A0"), 36: ("Trans-Red", "C91A09"),
    41: ("Trans-Light Blue", "AEEFEC"), 42: ("Trans-Neon Green", "F8F184"),
    47: ("Trans-Clear", "FCFCFC"), 70: ("Reddish Brown", "582A12"),
    71: ("Light Bluish Gray", "A0A5A9"), 72: ("Dark Bluish Gray", "6C6E68"),
    73: ("Medium Blue", "5A93DB"), 84: ("Medium Nougat", "AA7D55"), 85: ("Dark Purple", "3F3691"),
    179: ("Flat Silver", "898788"), 182: ("Trans-Orange", "F08F1C"),
    191: ("Bright Light Orange", "F8BB3D"), 212: ("Bright Light Blue", "9FC3E9"),
    226: ("Bright Light Yellow", "FFF03A"), 272: ("Dark Blue", "0A3463"),
    288: ("Dark Green", "184632"), 297: ("Pearl Gold", "AA7F2E"), 308: ("Dark Brown", "352100"),
    320: ("Dark Red", "720E0F"), 321: ("Dark Azure", "078BC9"), 322: ("Medium Azure", "36AEBF"),
    326: ("Olive Green", "9B9A5A"), 378: ("Sand Green", "A0BCAC"), 484: ("Dark Orange", "A95500"),
}
# fmt: on

# Color ids, the most used first. No two palettes share a color.
PALETTES: dict[str, tuple[int, ...]] = {
    "Playroom": (4, 14, 1),
    "Fortress": (7, 8, 6, 378),
    "Orbit": (0, 42, 33, 22),
    "Meadow": (2, 10, 27, 226),
    "Glacier": (15, 41, 212, 47),
    "Harbor": (272, 73, 321, 3),
    "Desert": (19, 28, 84, 484),
    "Factory": (71, 72, 179, 36),
    "Forest": (70, 288, 326, 308),
    "Volcano": (320, 25, 182, 191),
    "Boutique": (29, 5, 26, 322),
    "Palace": (30, 31, 85, 297),
}
_COLOR_WEIGHTS = (8, 5, 4, 3)
_ROOT_THEMES = ("Classic", "Outdoors", "Adventure", "Storybook")
_CATEGORIES = ("Bricks", "Plates", "Tiles", "Slopes", "Wheels", "Windows")

Rows = list[tuple[object, ...]]


def write_lego(folder: Path, random: Random) -> None:
    tables: dict[str, Rows] = {stem: [] for stem in LEGO_FILE_STEMS}
    part_nums = _add_parts(tables)
    leaf_themes = _add_themes(tables)
    for number in range(1, SET_COUNT + 1):
        _add_set(tables, number, part_nums, leaf_themes, random)
    _add_oddities(tables, part_nums)
    _add_colors(tables)
    folder.mkdir(parents=True, exist_ok=True)
    for stem, rows in tables.items():
        text = io.StringIO()
        header = [field.name for field in LEGO_FILE_STEMS[stem].fields]
        csv.writer(text).writerows([header, *rows])
        packed = gzip.compress(text.getvalue().encode(), compresslevel=3, mtime=0)
        (folder / f"{stem}.csv.gz").write_bytes(packed)


def _add_parts(tables: dict[str, Rows]) -> list[str]:
    tables["part_categories"] += enumerate(_CATEGORIES, start=1)
    # Like real part numbers, these have leading zeros and mould suffixes.
    part_nums = [f"{900 + i:04}{'b' if i % 7 == 6 else ''}" for i in range(PART_COUNT)]
    for i, part_num in enumerate(part_nums):
        name = f"Made-up Part {1 + i % 4} x {1 + i // 4}, Plain"
        tables["parts"].append((part_num, name, 1 + i % len(_CATEGORIES), "Plastic"))
        tables["elements"].append((4_000_000 + i, part_num, 0, part_num))
    tables["part_relationships"].append(("M", part_nums[6], part_nums[5]))
    return part_nums


def _add_themes(tables: dict[str, Rows]) -> dict[str, list[int]]:
    """Add a root for every three palettes, a theme per palette, and two series below each."""
    themes = tables["themes"]
    themes += [(i, f"Made-up {name}", None) for i, name in enumerate(_ROOT_THEMES, start=1)]
    theme_ids = {}
    for i, palette in enumerate(PALETTES):
        theme_id = 10 * (i + 1)
        themes.append((theme_id, f"Made-up {palette}", 1 + i // 3))
        themes += [(theme_id + n, f"Made-up {palette} Series {n}", theme_id) for n in (1, 2)]
        theme_ids[palette] = [theme_id, theme_id + 1, theme_id + 2]
    return theme_ids


def _add_set(
    tables: dict[str, Rows],
    number: int,
    part_nums: list[str],
    theme_ids: dict[str, list[int]],
    random: Random,
) -> None:
    names = list(PALETTES)
    main, accent = random.sample(names, 2)
    lot_count = random.randint(12, 45)
    accent_lots = round(lot_count * random.uniform(0.1, 0.3)) if random.random() < 0.4 else 0
    colors = _draw(main, lot_count - accent_lots, random) + _draw(accent, accent_lots, random)
    if number % 100 == 0:
        colors.append(UNKNOWN_COLOR)
    lots = [
        (part_num, color, 1 + int(random.expovariate(0.5)))
        for part_num, color in zip(random.sample(part_nums, len(colors)), colors, strict=True)
    ]
    set_num = f"{90_000 + number}-1"
    year = round(random.triangular(1975, 2025, 1978 + 4 * names.index(main)))
    theme_id = random.choice(theme_ids[main if random.random() < 0.9 else accent])
    piece_count = sum(quantity for _, _, quantity in lots)
    tables["sets"].append((set_num, f"Made-up {main} {number}", year, theme_id, piece_count, None))

    versions = [(number, 1, lots)]
    if number % 25 == 0:
        versions.append((SET_COUNT + number, 2, lots[1:]))
    for inventory_id, version, version_lots in versions:
        tables["inventories"].append((inventory_id, version, set_num))
        tables["inventory_parts"] += [(inventory_id, *lot, False, None) for lot in version_lots]
    if number % 3 == 0:
        tables["inventory_parts"].append((number, *lots[0][:2], 1, True, None))


def _draw(palette: str, count: int, random: Random) -> list[int]:
    colors = PALETTES[palette]
    return random.choices(colors, _COLOR_WEIGHTS[: len(colors)], k=count)


def _add_oddities(tables: dict[str, Rows], part_nums: list[str]) -> None:
    """Add what the real catalogue has beside plain sets."""
    figure_inventory, bundle_inventory = 3 * SET_COUNT, 3 * SET_COUNT + 1
    tables["minifigs"].append(("fig-900001", "Made-up Sailor", 3, None))
    tables["inventories"].append((figure_inventory, 1, "fig-900001"))
    tables["inventory_parts"] += [(figure_inventory, p, 14, 1, False, None) for p in part_nums[:3]]
    tables["inventory_minifigs"].append((1, "fig-900001", 1))

    tables["sets"].append(("99998-1", "Made-up Bundle of Two Sets", 2020, 1, 0, None))
    tables["inventories"].append((bundle_inventory, 1, "99998-1"))
    tables["inventory_sets"] += [(bundle_inventory, s, 1) for s in ("90001-1", "90002-1")]

    tables["sets"].append(("99999-1", "Made-up Set Without an Inventory", 2021, 1, 0, None))


def _add_colors(tables: dict[str, Rows]) -> None:
    lots = tables["inventory_parts"]
    pieces: Counter[object] = Counter()
    for _, _, color, quantity, *_ in lots:
        pieces[color] += int(str(quantity))
    sets = Counter(color for _, color in {(lot[0], lot[2]) for lot in lots})
    tables["colors"] += [
        (color, name, rgb, name.startswith("Trans-"), pieces[color], sets[color], 1975, 2025)
        for color, (name, rgb) in COLORS.items()
    ]
