import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from pricedawn.text import search

PIECES = st.lists(st.sampled_from([b"<", b"s", b"<script", b"\0", b"\xff", b"-" * 31]), max_size=12).map(b"".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(PIECES, PIECES.filter(bool), st.integers(0, 100), st.integers(0, 400))
def test_it_finds_what_python_finds(page, mark, start, end):
    assert search.find(page, mark, start, end) == page.find(mark, start, end)


def test_pages_are_searched_where_stringzilla_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "stringzilla", None)
    assert search._fastest()(b"<p><h1>", b"<h1", 1) == 3
