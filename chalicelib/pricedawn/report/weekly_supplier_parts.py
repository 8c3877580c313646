"""The weekly email's short parts on renegotiation, suppliers side by side and draft orders."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from pricedawn.model.draft_order import DraftOrder, DraftOrders
from pricedawn.model.supplied_product import NeededCost, SuppliedProduct
from pricedawn.report import supplier_sentences as sentences
from pricedawn.report.wording import Wording

_PRODUCTS_SHOWN = 2


@dataclass(frozen=True, kw_only=True)
class PartRow:
    title: str
    lines: list[str]
    figure: str = ""
    caption: str = ""
    caution: str = ""


@dataclass(frozen=True, kw_only=True)
class SupplierPart:
    title: str
    note: str
    rows: list[PartRow]
    action: str
    url: str | None
    command: str  # what gives the rest where there are no web pages


def supplier_parts(
    products: Sequence[SuppliedProduct],
    *,
    losses: Sequence[SuppliedProduct],
    drafted: DraftOrders,
    words: Wording,
    link: str | None,
) -> Iterator[SupplierPart]:
    """Yield the parts that have something to say. `link` is the reader's own to the buying page."""

    def part(section: str, note: str, rows: list[PartRow], *, page: str, table: str) -> SupplierPart:
        return SupplierPart(
            title=words(f"{section}.title"),
            note=note,
            rows=rows,
            action=words(f"{section}.open"),
            url=link and urljoin(link, f"{page}?{urlsplit(link).query}"),
            command=words("side_by_side.exported", table=table),
        )

    if losses:
        rows = [_loss(product, product.needed, words) for product in losses[:_PRODUCTS_SHOWN] if product.needed]
        note = words("renegotiate.count", len(losses))
        yield part("renegotiate", note, rows, page="renegotiate", table="renegotiation")
    with_a_choice = [product for product in products if len(product.suppliers) > 1]
    if with_a_choice:
        rows = [_choice(product, words) for product in with_a_choice[:_PRODUCTS_SHOWN]]
        note = words("side_by_side.count", len(with_a_choice))
        yield part("side_by_side", note, rows, page="suppliers", table="suppliers")
    if drafted.orders:
        note = words("draft.suggested" if drafted.is_suggestion else "draft.waiting")
        rows = [_order(order, words) for order in drafted.orders]
        yield part("draft", note, rows, page="draft-order", table="draft-orders")


def _loss(product: SuppliedProduct, needed: NeededCost, words: Wording) -> PartRow:
    lines = [f"{sentences.rival_sells(needed.rival, words)}."]
    lines += [sentences.already_low(found, words) for found in needed.low_enough[:1]]
    requests = sorted(needed.requests, key=lambda request: request.supplier != product.current_supplier)
    lines += [sentences.what_to_ask(request, words) for request in requests[:1]]
    if needed.is_worst_case:
        lines.append(words("renegotiate.worst_case"))
    elif not needed.cost:
        lines.append(words("renegotiate.no_cost_wins"))
    return PartRow(
        title=product.title,
        lines=lines,
        figure=words.money(needed.cost) if needed.cost else "",
        caption=words("renegotiate.needed"),
        caution=words("side_by_side.by_text") if product.loss_rests_on_text else "",
    )


def _choice(product: SuppliedProduct, words: Wording) -> PartRow:
    saving = product.saving_by_switching
    return PartRow(
        title=product.title,
        lines=[sentences.costs_in_short(product, words)],
        figure=words.money(saving) if saving else "",
        caption=words("buying.saved"),
        caution=words("side_by_side.by_text") if any(option.by_text for option in product.options) else "",
    )


def _order(order: DraftOrder, words: Wording) -> PartRow:
    lines = list(filter(None, (sentences.order_in_short(order, words), sentences.least_amount_note(order, words))))
    return PartRow(title=order.supplier, lines=lines, figure=sentences.order_total(order, words))
