"""Name sources of demand for a buyer. The settings and the logs know them by a file's path or a category's code."""

from dataclasses import replace

from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.report.wording import Wording

_MERCADOLIBRE = "MercadoLibre "  # and then the site's code, and any category's after a slash


def source_in_words(name: StoredProblem, words: Wording) -> str:
    """Name a source, or one of its lists."""
    if isinstance(name, Problem):
        source = source_in_words(str(name.values.get("source", "")), words)
        return words.cause(replace(name, values={**name.values, "source": source}))
    if not name.startswith(_MERCADOLIBRE):
        return "Google Trends"
    _, _, category = name.partition("/")
    return words("buying.in_category", category=category) if category else "MercadoLibre"
