"""Where a workspace keeps its files, and which dbt project it builds."""

from dataclasses import dataclass
from pathlib import Path

from sortyard.dbt.profile import Profile, read_profile
from sortyard.dbt.project import BUNDLED_PROJECT, Project
from sortyard.errors import CommandError

DATABASE_NAME = "sortyard.duckdb"


@dataclass(frozen=True)
class Workspace:
    root: Path
    project: Project
    profile: Profile
    options: tuple[str, ...] = ()  # those of the command line that chose the profile

    @staticmethod
    def at(folder: Path, target: str | None = None, profiles_dir: Path | None = None) -> Workspace:
        root = folder.resolve()
        if root.exists() and not root.is_dir():
            raise CommandError(f"The workspace {root} is not a folder.")
        if not (root / "dbt_project.yml").is_file():
            if target or profiles_dir:
                raise CommandError(
                    f"--target and --profiles-dir are for a dbt project, and {root} has none."
                )
            # A copy, since the install may be read-only and nodes are generated into a project.
            copy = Project(root / ".sortyard" / "project")
            profile = Profile(BUNDLED_PROJECT, "sortyard", "local", root / DATABASE_NAME, "main")
            return Workspace(root, copy, profile)
        options: tuple[str, ...] = ("--target", target) if target else ()
        options += ("--profiles-dir", str(profiles_dir.resolve())) if profiles_dir else ()
        return Workspace(root, Project(root), read_profile(root, target, profiles_dir), options)

    @property
    def database(self) -> Path:
        return self.profile.database

    @property
    def schema(self) -> str:
        return self.profile.schema

    @property
    def has_own_project(self) -> bool:
        return self.project.root == self.root

    def require_own_project(self) -> None:
        if not self.has_own_project:
            raise CommandError(
                f"{self.root} is no dbt project. Start one with `sortyard init DIR`, and go there."
            )

    @property
    def has_studies(self) -> bool:
        """True for the bundled project, and for a user's copy of it."""
        sources = self.root / "models" / "staging" / "lego" / "lego_sources.yml"
        return not self.has_own_project or sources.is_file()

    def relative(self, path: Path) -> Path:
        """Relative where it can be, so that the workspace can be moved."""
        return path.relative_to(self.root) if path.is_relative_to(self.root) else path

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
