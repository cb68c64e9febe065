"""Where a workspace keeps its files, and which dbt project it builds."""

from dataclasses import dataclass
from pathlib import Path

from sortyard.errors import CommandError

DATABASE_NAME = "sortyard.duckdb"

_HERE = Path(__file__).resolve().parent
# A wheel holds the project inside this package. A checkout has it at the top.
BUNDLED_PROJECT = next(
    folder
    for folder in (_HERE / "dbt_project", _HERE.parents[1] / "dbt_project")
    if folder.is_dir()
)


@dataclass(frozen=True)
class Workspace:
    root: Path
    project: Path
    profiles_dir: Path
    database: Path
    schema: str = "main"
    target: str | None = None

    @staticmethod
    def at(
        folder: Path, target: str | None = None, profiles_dir: Path | None = None
    ) -> "Workspace":
        root = folder.resolve()
        if root.exists() and not root.is_dir():
            raise CommandError(f"The workspace {root} is not a folder.")
        if not (root / "dbt_project.yml").is_file():
            if target or profiles_dir:
                raise CommandError(
                    f"--target and --profiles-dir are for a dbt project, and {root} has none."
                )
            return Workspace(root, BUNDLED_PROJECT, BUNDLED_PROJECT, root / DATABASE_NAME)

        from sortyard.dbt_profile import read_profile

        profile = read_profile(root, target, profiles_dir)
        return Workspace(root, root, profile.folder, profile.database, profile.schema, target)

    @property
    def has_own_project(self) -> bool:
        return self.project == self.root

    @property
    def has_studies(self) -> bool:
        """True for the bundled project, and for a user's copy of it."""
        return (self.project / "models" / "staging" / "lego" / "lego_sources.yml").is_file()

    @property
    def private(self) -> Path:
        return self.root / ".sortyard"

    @property
    def sample(self) -> Path:
        """The demo's made-up files."""
        return self.private / "made-up-sample"

    @property
    def versions(self) -> Path:
        """Beside the database, wherever that is, since a rename cannot cross file systems."""
        return self.database.parent / ".sortyard" / "versions" / self.database.name

    @property
    def last_failure(self) -> Path:
        return self.versions / "last_failure.json"
