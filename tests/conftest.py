"""Fixtures that every part of the suite shares. Warehouses are built once for all workers."""

import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from learning import blobs
from support import REPOSITORY, sortyard

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# The hub's HTTP client overflows on a timeout above 24 days, which some set to mean "never".
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > (DAY := 86_400):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(DAY)

REAL_DATA = REPOSITORY.parent / "shared" / "data"


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the real data is not in ../shared/data")
    return REAL_DATA


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def build(name, fill):
        folder, done = base / name, base / f"{name}.done"
        with FileLock(base / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                done.write_text(fill(folder) or "")
        return folder

    return build


@pytest.fixture(scope="session")
def demo(built_once):
    """The demo's workspace, which tests only read. What it printed is in `demo.done` beside it."""
    return built_once("demo", lambda folder: sortyard(folder, "demo")) / "sortyard-demo"


@pytest.fixture
def own_demo(demo, tmp_path):
    return shutil.copytree(demo, tmp_path / "demo")


@pytest.fixture(scope="session")
def studies(built_once, real_data):
    return built_once("studies", lambda folder: sortyard(folder, "refresh", "--data", real_data))


@pytest.fixture(scope="session")
def small_project(built_once):
    """The quickest project to refresh: three clusters of made-up points."""

    def fill(folder):
        sortyard(folder, "init", ".")
        blobs([(0, 0), (10, 0), (0, 10)]).to_csv(folder / "points.csv", index=False)
        sortyard(folder, "load", "points.csv")
        options = ["--from", "points", "--id", "row_id", "--features", "x,y", "--k", "3"]
        sortyard(folder, "add", "clusters", "point", *options)
        sortyard(folder, "refresh")

    return built_once("small_project", fill)


@pytest.fixture
def project(small_project, tmp_path):
    return shutil.copytree(small_project, tmp_path / "project")
