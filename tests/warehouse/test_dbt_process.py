"""dbt runs in a process of its own, which may die before it can report."""

import pytest

from support import sortyard


def refresh_with_dbt_as(project, code):
    """The command itself never imports dbt, so only its child meets the stand-in."""
    (project.parent / "stand_in" / "dbt").mkdir(parents=True)
    (project.parent / "stand_in" / "dbt" / "__init__.py").write_text(f"import os, sys\n{code}\n")
    env = {"PYTHONPATH": project.parent / "stand_in"}
    return sortyard(project, "refresh", "--full-refresh", env=env, ok=False)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "raise TypeError('no such field\\nin this Python')",
            "code 1. Its last words:\nTypeError: no such field\nin this Python\nNothing",
        ),
        (
            "os.write(2, b'early\\n' + b'x\\n' * 4 + b'\\xff layer\\n'); os.kill(os.getpid(), 15)",
            "signal 15 (Terminated). Its last words:\nx\nx\nx\nx\n\ufffd layer\nNothing",
        ),
        ("os.kill(os.getpid(), 9)", "killed, as the system does when memory runs out.\nNothing"),
    ],
    ids=["exception", "signal", "kill"],
)
def test_an_early_end_is_told_with_the_last_words(project, code, expected):
    printed = refresh_with_dbt_as(project, code)
    assert expected in printed
    assert ("memory" in printed) == ("memory" in expected)


def test_standard_input_is_not_the_pipe_that_a_thread_waits_on(project):
    """On Windows, numpy's import would wait behind that thread."""
    code = "sys.exit(f'empty: {os.path.samestat(os.fstat(0), os.stat(os.devnull))}')"
    assert "empty: True" in refresh_with_dbt_as(project, code)


def test_a_python_models_error_is_told_by_its_first_line(project):
    (project / "models" / "mine.py").write_text(
        "def model(dbt, session):\n    raise MemoryError('no room\\n\\nSee also the manual')\n"
        "    return session.sql('select 1')\n"
    )
    assert "mine failed. MemoryError: no room" in sortyard(project, "refresh", ok=False)
