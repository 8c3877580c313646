import ast
from pathlib import Path
from string import Formatter

import msgspec
import pytest

import pricedawn
from pricedawn.language.problem import Problem, StoredProblem, in_words
from pricedawn.language.word_files import LANGUAGES, words_in

SOURCE = Path(pricedawn.__file__).parent


def problems_in_the_source():
    """Each `Problem.of(...)`: its place, its code and the names of its values."""
    for path in SOURCE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(text)) if "Problem.of(" in text else ():
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Problem.of":
                place = f"{path.relative_to(SOURCE)}:{node.lineno}"
                assert isinstance(node.args[0], ast.Constant), f"{place}: write the code as a literal"
                yield place, node.args[0].value, {keyword.arg for keyword in node.keywords}


def sentences_in(language):
    return {
        f"{area.name}.{key}": sentence
        for area in (SOURCE / "language/problems").iterdir()
        for key, sentence in words_in("pricedawn.language", language, f"problems/{area.name}").items()
    }


def blanks_of(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_code_has_a_sentence_with_its_values_and_no_sentence_is_unused(language):
    sentences, used = sentences_in(language), list(problems_in_the_source())
    assert {code for _, code, _ in used} == set(sentences)
    for place, code, given in used:
        assert blanks_of(sentences[code]) == blanks_of(sentences_in("en")[code]) <= given, place


def test_a_users_words_are_never_translated():
    cause = Problem.of("place.file", file="Seat, row 4 {0}", cause=Problem("later.version"))
    problem = Problem.of("place.row", file="list.csv", row=7, cause=cause)
    assert in_words(problem, "es") == "list.csv, fila 7: Seat, row 4 {0}: later.version"
    assert str(problem) == "list.csv, row 7: Seat, row 4 {0}: later.version"


def test_a_problem_is_stored_as_its_code_and_older_english_still_opens():
    problem = Problem.of("place.row", file="list.csv", row=7, cause=(Problem("a.b"), Problem("c.d")))
    assert msgspec.json.decode(msgspec.json.encode(problem), type=StoredProblem) == problem
    assert in_words(msgspec.json.decode(b'"timed out"', type=StoredProblem), "es") == "timed out"
