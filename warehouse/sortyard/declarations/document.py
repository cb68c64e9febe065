"""`sortyard.yml` as a document: its comments survive an edit, and a mistake is given its line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from sortyard.errors import CommandError
from sortyard_loaders.sql import suggest_name

FILE_NAME = "sortyard.yml"
KINDS = ("topics", "clusters", "labels")
SECTIONS = ("files", *KINDS)
HEADER = "# The files that `sortyard refresh` loads, and the models that it builds.\n"


@dataclass(frozen=True)
class Document:
    path: Path
    content: CommentedMap

    @staticmethod
    def read(folder: Path) -> Document:
        path = folder / FILE_NAME
        try:
            text = path.read_text("utf-8-sig") if path.exists() else HEADER
            # A file of comments alone would load as nothing, and lose them.
            content = round_trip_yaml().load(text) or round_trip_yaml().load(
                f"{text.rstrip()}\nfiles:\n"
            )
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1
            raise CommandError(f"{FILE_NAME}, line {line}: {error.problem}.") from None
        except (YAMLError, UnicodeError) as error:
            raise CommandError(f"{path} is not YAML in UTF-8: {error}") from None
        document = Document(path, content)
        document._check_outline()
        return document

    def section(self, name: str) -> dict[str, Any]:
        return dict(plain(self.content.get(name) or {}))

    @property
    def models(self) -> dict[str, tuple[str, str]]:
        """Each model's kind and name, by its full name."""
        return {f"{name}_{kind}": (kind, name) for kind in KINDS for name in self.section(kind)}

    def place(self, *keys: str) -> str:
        """The line of the innermost of these keys that the file has."""
        line, mapping = -1, self.content
        for key in keys:
            if isinstance(mapping, CommentedMap) and key in (mapping.lc.data or {}):
                line, mapping = mapping.lc.key(key)[0], mapping[key]
        return f"{FILE_NAME}, line {line + 1}" if line >= 0 else FILE_NAME

    def mistake(self, message: str, *keys: str) -> CommandError:
        return CommandError(f"{self.place(*keys)}: {message}")

    def put(self, section: str, name: str, entry: dict[str, Any]) -> None:
        """Values of an entry that stay as they are keep their comments."""
        if self.content.get(section) is None:
            self.content[section] = CommentedMap()
        present = self.content[section].setdefault(name, CommentedMap())
        for key in set(present) - set(entry):
            del present[key]
        for key, value in entry.items():
            if key not in present or present[key] != value:
                present[key] = _on_one_line(value) if isinstance(value, list | tuple) else value

    def rename(self, section: str, name: str, new_name: str) -> None:
        entries = self.content[section]
        entries.insert(list(entries).index(name), new_name, entries.pop(name))
        if name in entries.ca.items:
            entries.ca.items[new_name] = entries.ca.items.pop(name)

    def save(self) -> None:
        partial = self.path.with_name(f".{FILE_NAME}.partial")
        round_trip_yaml().dump(self.content, partial)
        partial.replace(self.path)

    def _check_outline(self) -> None:
        if not isinstance(self.content, dict):
            raise self.mistake(f"The file is a mapping with any of {', '.join(SECTIONS)}.")
        for section, entries in self.content.items():
            if section not in SECTIONS:
                hint = suggest_name(str(section), SECTIONS)
                raise self.mistake(f"Unknown section `{section}`. {hint}", section)
            if not isinstance(entries, dict | None):
                raise self.mistake(f"`{section}` holds a name for each of its entries.", section)
            for name, entry in (entries or {}).items():
                if not isinstance(entry, dict):
                    raise self.mistake(f"`{name}` needs its settings below it.", section, name)


def plain(value: Any) -> Any:
    """Without the library's own types, which remember how a value was written."""
    if isinstance(value, dict):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(inner) for inner in value]
    kind = next((kind for kind in (bool, int, float) if isinstance(value, kind)), str)
    return None if value is None else kind(value)


def _on_one_line(values: Any) -> CommentedSeq:
    sequence = CommentedSeq(values)
    sequence.fa.set_flow_style()
    return sequence


def round_trip_yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml
