"""A problem is a code with its values. It is stored that way, and put into words only where it is shown.

The code "file.empty" has its sentences under the key `empty` in `problems/file/en.toml` and `es.toml`.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from pricedawn.language.word_files import words_in


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    values: "dict[str, str | int | Problem | tuple[Problem, ...]]" = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, code: str, /, **values: object) -> "Problem":
        """Make a problem. A value may be another problem, or a tuple of them, which is worded in the same language.

        Write the code as a literal, so that the tests can check that each language has its sentence.
        """
        return cls(code, {name: _storable(value) for name, value in values.items()})

    def __str__(self) -> str:
        """In English, for logs and the command line."""
        return in_words(self, "en")


StoredProblem = Problem | str
"""The type of a stored field. Release 0.1 stored finished English, which is shown as it stands."""


def in_words(problem: StoredProblem, language: str) -> str:
    """Give the problem's sentence in that language. Its values are filled in as they are, and never translated."""
    if isinstance(problem, str):
        return problem
    area, _, key = problem.code.partition(".")
    try:
        sentence: str = words_in(__package__, language, f"problems/{area}")[key]
    except (FileNotFoundError, KeyError):  # another version stored it
        return problem.code
    blanks = defaultdict(str, {name: _value_in_words(value, language) for name, value in problem.values.items()})
    return sentence.format_map(blanks)


def _storable(value: object) -> str | int | Problem | tuple[Problem, ...]:
    if isinstance(value, Problem | tuple) or type(value) is int:
        return value
    return str(value)


def _value_in_words(value: str | int | Problem | tuple[Problem, ...], language: str) -> str:
    if isinstance(value, tuple):
        return " ".join(in_words(each, language) for each in value)
    if isinstance(value, int):
        return str(value)
    return in_words(value, language)
