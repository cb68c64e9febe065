"""Why a warehouse file cannot be opened, in DuckDB's words on Windows."""

from unittest.mock import Mock

import duckdb
import pytest

from sortyard.errors import BUSY, FAILED, CommandError
from sortyard.store import database

HOLDER = "\n\nFile is already open in \nC:\\Tools\\duckdb.exe (PID 8252)"


@pytest.mark.parametrize(
    ("cause", "message", "exit_code"),
    [
        (f"It is being used by another process.{HOLDER}", r"program \(PID 8252\) has", BUSY),
        (f"Die Datei wird verwendet.{HOLDER}", r"program \(PID 8252\) has", BUSY),
        ("Access is denied.", "Cannot open .*Access is denied", FAILED),
    ],
)
def test_on_windows_a_lock_is_told_from_other_faults(
    monkeypatch, tmp_path, cause, message, exit_code
):
    error = duckdb.IOException(f'IO Error: Cannot open file "sortyard.duckdb": {cause}')
    monkeypatch.setattr(duckdb, "connect", Mock(side_effect=error))
    with pytest.raises(CommandError, match=message) as refusal:
        database.connect(tmp_path / "sortyard.duckdb", read_only=False)
    assert refusal.value.exit_code == exit_code
