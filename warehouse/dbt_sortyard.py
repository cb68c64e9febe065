"""The plugin through which plain dbt generates Sortyard's nodes before it parses a project.

dbt imports every module named `dbt_*`, in every project, so this one does little elsewhere.
"""

from pathlib import Path

from dbt.flags import get_flags
from dbt.plugins.manager import dbtPlugin


class SortyardPlugin(dbtPlugin):
    def initialize(self) -> None:
        flags = get_flags()  # type: ignore[no-untyped-call]
        root = Path(getattr(flags, "PROJECT_DIR", None) or ".").resolve()
        signs = ("sortyard.yml", "sortyard_package", "dbt_packages/sortyard")
        if any((root / sign).exists() for sign in signs):
            from sortyard.dbt.generator import generate, write_package
            from sortyard.dbt.project import Project

            if getattr(flags, "WHICH", None) in ("deps", "clean", "debug"):
                write_package(Project(root))
            else:
                generate(Project(root), getattr(flags, "VARS", None) or {})


plugins = [SortyardPlugin]
