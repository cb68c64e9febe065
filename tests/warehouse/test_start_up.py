"""What a user waits for before any work begins."""

import re
import shutil
import sys

import pytest

from support import REPOSITORY, run


@pytest.mark.parametrize("command", ["--help", "status"])
def test_light_commands_import_nothing_heavy(project, command):
    printed = run(sys.executable, "-X", "importtime", "-m", "sortyard", command, cwd=project)
    imported = set(re.findall(r"^import time:.*\| +(\w+)", printed, re.M))
    assert "typer" in imported
    assert not {"dbt", "sklearn", "numba"} & imported


@pytest.mark.slow
def test_kernels_compile_once_where_the_install_cannot_be_written(tmp_path):
    library = shutil.copytree(
        REPOSITORY / "python_models", tmp_path / "lib", ignore=shutil.ignore_patterns("__pycache__")
    )
    # Permissions do not stop root. A file in the cache folder's place stops everyone.
    for package in list(library.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    program = """
from scipy.sparse import eye_array
from sortyard_models.labels import linear
from sortyard_models.topics import lda
rows = eye_array(6, format="csr")
lda.infer(rows, lda.fit(rows, 2, threads=1), threads=1)
linear.fit(rows, rows, rows, rows, threads=1)
"""
    env = {
        "PYTHONPATH": library,
        "HOME": tmp_path,
        "XDG_CACHE_HOME": tmp_path,
        "NUMBA_DEBUG_CACHE": 1,
    }
    first, second = (run(sys.executable, "-c", program, env=env) for _ in range(2))
    assert f"data saved to '{tmp_path}" in first
    assert "data loaded" in second
    assert "data saved" not in second
