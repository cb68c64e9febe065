"""Marks for tests that need what some machines cannot have."""

import sys
from importlib.util import find_spec

import pytest

needs_gensim = pytest.mark.skipif(
    sys.version_info >= (3, 14) and find_spec("gensim") is None,
    reason="gensim has no wheel for Python 3.14 or later",
)
