"""A link between one of our products and a shop's offer."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from pricedawn.language.problem import StoredProblem
from pricedawn.model.gtin import Gtin


class MatchKind(StrEnum):
    IDENTICAL = "identical"
    SIMILAR = "similar"
    EQUIVALENT = "equivalent"  # by an editor's word; it is made for each comparison, and never stored as a match


class MatchMethod(StrEnum):
    PERSON = "person"
    GTIN = "gtin"
    MPN = "mpn"
    TEXT = "text"
    RERANKER = "reranker"
    TWIN = "twin"  # two barcodes of one product

    @property
    def rests_on_text(self) -> bool:
        """No person, shared barcode or shared MPN vouches for such a match."""
        return self in (MatchMethod.TEXT, MatchMethod.RERANKER, MatchMethod.TWIN)


class Difference(StrEnum):
    """Why a close pair is not identical."""

    BARCODE = "barcode"
    BRAND = "brand"
    MODEL = "model"
    SIZE = "size"
    PACK = "pack"
    CONCENTRATION = "concentration"
    COLOUR = "colour"
    FLAVOUR = "flavour"
    GENDER = "gender"
    VARIANT = "variant"
    TESTER = "tester"
    DECANT = "decant"
    SAMPLE = "sample"
    COPY = "copy"
    SET = "set"
    REFILL = "refill"
    ACCESSORY = "accessory"
    USED = "used"
    BETTER_MATCH = "better_match"  # the product or the offer has a closer one


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    sku: str
    site: str
    offer_id: str
    kind: MatchKind
    method: MatchMethod
    score: float
    components: dict[str, float] = field(default_factory=dict)
    offer_gtin: Gtin | None = None  # when it was matched: a changed barcode voids the match
    review: bool = False  # close enough that a person should look
    size_ratio: float | None = None  # their quantity over ours, when both are known and differ
    reasons: tuple[str, ...] = ()  # what keeps it from being identical, as `Difference` values
    our_gtin: Gtin | None = None  # when it was matched, if it is identical although the two barcodes differ


@dataclass(frozen=True, slots=True, kw_only=True)
class MatchingSummary:
    """How the night's matching went, for the morning report."""

    unfinished_sites: tuple[str, ...] = ()  # names of the sites that were not matched to the end today
    model: str | None = None  # always None: kept for programs written for release 0.1
    text_precision: float | None = None  # measured on the merchant's own labelled pairs
    labelled_pairs: int = 0
    reranker_problem: StoredProblem | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class MatchingRecord:
    """A site's last finished matching."""

    site: str
    day: date
    inputs: str  # a digest of the whole market: while that holds, there is nothing to do
    text_precision: float | None = None  # these two are the whole market's
    labelled_pairs: int = 0
    model: str | None = None  # only release 0.1 wrote these two, and nothing reads them
    lessons: dict[str, object] | None = None
