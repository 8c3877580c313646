"""The matcher's memory is dropped whenever the rules that made it have changed."""

import pytest

from pricedawn.match.memory import digest_of_sources


@pytest.mark.parametrize("name", ["matcher.py", "scoring/prior.json", "titles/words/es.toml", "signs.txt"])
def test_a_change_at_any_depth_changes_the_digest(tmp_path, name):
    file = tmp_path / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("before")
    before = digest_of_sources(tmp_path)
    file.write_text("after")
    assert digest_of_sources(tmp_path) != before


def test_compiled_files_leave_the_digest_alone(tmp_path):
    (tmp_path / "matcher.py").write_text("rules")
    before = digest_of_sources(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__" / "matcher.pyc").write_text("compiled")
    assert digest_of_sources(tmp_path) == before
