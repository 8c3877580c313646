from decimal import Decimal
from string import Formatter

import pytest

from pricedawn import report
from pricedawn.language.word_files import LANGUAGES, texts_in
from pricedawn.model.comparison import Gap, Limit, Standing, Verdict
from pricedawn.model.match import Difference, MatchMethod
from pricedawn.model.morning import ChangeKind, Grouping
from pricedawn.model.offer import Doubt, PriceSource
from pricedawn.model.status import SiteState
from pricedawn.model.supply import Obstacle
from pricedawn.report.wording import wording_for

SECTIONS = {
    "verdict": Verdict,
    "tally": Verdict,
    "standing": Standing,
    "unknown": [*Gap, *(set(Standing) - {Standing.COUNTS})],
    "reason": Gap,
    "limit": Limit,
    "doubt": Doubt,
    "source": PriceSource,
    "method": MatchMethod,
    "difference": Difference,
    "state": SiteState,
    "change": ChangeKind,
    "group": Grouping,
    "obstacle": Obstacle,
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_value_has_a_text(language):
    wanted = {f"{section}.{value}" for section, values in SECTIONS.items() for value in values}
    assert wanted - texts_in(report.__name__, language).keys() == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_the_same_texts_with_the_same_blanks(language):
    def blanks(language):
        texts = texts_in(report.__name__, language)
        forms = {key: [text] if isinstance(text, str) else text for key, text in texts.items()}
        return {
            key: [{part[1] for part in Formatter().parse(t)} - {None} for t in texts] for key, texts in forms.items()
        }

    assert blanks("en") == blanks(language)


@pytest.mark.parametrize(
    ("shop", "written"),
    [
        (("es", "CLP"), "$12.991"),
        (("en", "CLP"), "$12,991"),
        (("es", "EUR", "Europe/Madrid"), "12.990,50 €"),
        (("es", "MXN"), "$12,990.50"),
        (("en", "GBP"), "£12,990.50"),
        (("en", "XOF"), "F CFA 12,991"),
        (("en", "EUR", "UTC", "de_DE"), "12.990,50 €"),
    ],
)
def test_money_is_written_as_the_reader_writes_it(shop, written):
    assert " ".join(wording_for(*shop).money(Decimal("12990.5")).split()) == written
