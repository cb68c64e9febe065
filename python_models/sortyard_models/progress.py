"""A bar for work that takes minutes: on standard error, or through whoever started dbt."""

from collections.abc import Callable, Iterator, Sequence

# Each is told what is being done, and the share that is done.
listeners: list[Callable[[str, float], None]] = []


def track[Item](items: Sequence[Item], doing: str) -> Iterator[Item]:
    from tqdm import tqdm

    shown = tqdm(items, doing, leave=False, unit="batch", disable=True if listeners else None)
    for done, item in enumerate(shown):
        for listener in listeners:
            listener(doing, done / len(items))
        yield item
