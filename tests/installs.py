"""Sortyard as users install it, outside the checkout, and run with no network."""

import shutil
import subprocess
import sys
import warnings

from support import BIN, REPOSITORY, run

GIT_URL = f"sortyard @ git+{REPOSITORY.as_uri()}"
LOCKED = ("--constraint", REPOSITORY / "requirements.lock")


def build_wheel(folder):
    run(BIN / "uv", "build", "--wheel", "--out-dir", folder, REPOSITORY)
    return next(folder.glob("*.whl"))


def install(folder, *arguments):
    """Returns the folder of the programs."""
    run(BIN / "uv", "venv", "--python", sys.executable, folder / "venv")
    # `--no-config` leaves out the constraints that pyproject.toml has for the lock file.
    run(BIN / "uv", "pip", "install", "--python", folder / "venv", "--no-config", *arguments)
    return folder / "venv" / "bin"


def run_offline(*command, **options):
    offline = ["unshare", "--map-root-user", "--net"]
    if shutil.which("unshare") and subprocess.run([*offline, "true"]).returncode == 0:
        return run(*offline, *command, **options)
    warnings.warn("`unshare` does not work here, so this ran with the network", stacklevel=2)
    return run(*command, **options)
