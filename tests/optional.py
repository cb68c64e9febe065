"""Marks for tests that need what some machines cannot have."""

from importlib.util import find_spec

import pytest

needs_gensim = pytest.mark.skipif(
    find_spec("gensim") is None, reason="gensim has to be compiled: run `make gensim`"
)
