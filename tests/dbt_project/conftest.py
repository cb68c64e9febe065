import duckdb
import pytest

from support import dbt, sortyard


@pytest.fixture(scope="module")
def compiled(request, built_once):
    """The SQL that dbt makes of each macro call in the test module's `CALLS`."""

    def fill(folder):
        sortyard(folder, "init", ".")
        for name, call in request.module.CALLS.items():
            (folder / "models" / f"{name}.sql").write_text(call, "utf-8")
        dbt(folder, "compile")

    folder = built_once(request.path.stem, fill) / "target" / "compiled" / "sortyard" / "models"
    return {path.stem: path.read_text("utf-8") for path in folder.glob("*.sql")}


@pytest.fixture(scope="module")
def call(compiled):
    """Runs a compiled call on data frames, which are named as the call names its relations."""

    def run(name, **tables):
        with duckdb.connect() as connection:
            for table_name, table in tables.items():
                connection.register(table_name, table)
            return connection.execute(compiled[name]).df()

    return run
