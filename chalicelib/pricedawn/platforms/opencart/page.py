"""OpenCart's pages: the options that a shopper must choose, and what each adds to the price."""

import re
from decimal import Decimal
from itertools import product

from pricedawn.formats.html.described import MAX_LISTINGS
from pricedawn.formats.html.document import Document
from pricedawn.model.variants import FormVariant, FormVariants
from pricedawn.platforms.product_form import Choice, choice_groups, count_combinations
from pricedawn.text.currencies import SIGN
from pricedawn.text.prices import parse_price

_SURCHARGE = re.compile(r"\(\s?([-+=*/]) ?([^()]{0,10}\d[^()]{0,30})\)$")  # as in "Large (+$4.80)"
_SIGN = re.compile(SIGN)
_PRODUCT_ID = re.compile(rb'name="product_id" value="(\d{1,12})"')
_FIRST_OPTION = b'name="option['


def read_variants(document: Document, currency: str | None) -> FormVariants | None:
    """Give a variant for each way to fill in the required options. None for another platform's page."""
    if not document.loads(b"catalog/view/"):
        return None
    groups = [group for group in choice_groups(document, "option") if group.is_required]
    if not groups:
        return None
    count = count_combinations(groups)
    product_id = _PRODUCT_ID.search(document.html, document.html.find(_FIRST_OPTION))
    if count > MAX_LISTINGS or not product_id:
        return FormVariants(unseen=count - 1)
    priced_groups = [[_priced(choice, currency) for choice in group.choices] for group in groups]
    variants = []
    for parts in product(*priced_groups):
        known = [part for part in parts if part]
        if len(known) == len(parts):
            variant = FormVariant(
                variant_id="-".join([product_id[1].decode(), *(part.variant_id for part in known)]),
                label=" / ".join(part.label for part in known),
                surcharge=sum((part.surcharge for part in known), Decimal(0)),
            )
            variants.append(variant)
    return FormVariants(priced=tuple(variants), unseen=count - len(variants))


def _priced(choice: Choice, currency: str | None) -> FormVariant | None:
    """Part a choice's name from its surcharge. None if an extension prices it in a way that we don't know."""
    found = _SURCHARGE.search(choice.label)
    if not found or not _SIGN.search(found[2]):  # "Lens (+2.5)" is only a name
        return FormVariant(variant_id=choice.value, label=choice.label, surcharge=Decimal(0))
    price = parse_price(found[2], currency)
    if not price or found[1] not in "+-":
        return None
    surcharge = price.amount if found[1] == "+" else -price.amount
    return FormVariant(variant_id=choice.value, label=choice.label[: found.start()].strip(), surcharge=surcharge)
