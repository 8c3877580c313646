"""Compare the catalogue with the rivals, write the day's report, and mail it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

from pricedawn.compare.advice import advise
from pricedawn.compare.verdict import judge
from pricedawn.jobs.context import Context
from pricedawn.jobs.mailing import address, send_once, shop_wording
from pricedawn.jobs.rivals import read_rivals
from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.mail import Delivery
from pricedawn.model.product import Catalog
from pricedawn.report.links import Links
from pricedawn.report.message import Letter
from pricedawn.report.sentences import reason_sentence


@dataclass(frozen=True, kw_only=True)
class ReportSummary:
    day: date
    counts: dict[Verdict, int]
    files: tuple[str, ...]  # names in `context.files`, the page first
    delivery: Delivery

    @property
    def mailed(self) -> bool:
        return self.delivery is Delivery.SENT


def compare_catalog(context: Context, catalog: Catalog) -> list[Comparison]:
    """One for every product, in the catalogue's order."""
    from dataclasses import replace

    rivals = read_rivals(context, {product.sku: product for product in catalog.products})
    shop, today, policy_for = context.settings.shop, context.today, cache(context.settings.pricing.policy_for)
    judged = (judge(product, rivals.quotes.get(product.sku, ()), shop.currency, today) for product in catalog.products)
    return [
        replace(item, advice=advise(item, policy_for(item.product.brand, item.product.category), shop.vat, today))
        for item in judged
    ]


def make_report(
    context: Context, catalog: Catalog, *, resend: bool = False, notices: Sequence[str] = (), links: Links | None = None
) -> ReportSummary:
    from html import escape

    day, words, comparisons = context.today, shop_wording(context.settings), compare_catalog(context, catalog)
    counts = {verdict: sum(item.verdict is verdict for item in comparisons) for verdict in Verdict}
    subject = words("subject.answer", lose=counts[Verdict.LOSE], win=counts[Verdict.WIN], tie=counts[Verdict.TIE])
    losses = [f"{item.product.title}: {reason_sentence(item, words)}" for item in comparisons if item.verdict == "lose"]
    text = "\n".join([subject, *notices, *losses[:100]])
    html = f'<!doctype html><meta charset="utf-8"><pre>{escape(text)}</pre>'
    message = address(context, Letter(subject=subject, text=text, html=html))
    files = {f"reports/{day}/report.html": html.encode(), f"reports/{day}/email.eml": message.as_bytes()}
    for name, content in files.items():
        context.files.write(name, content)
    delivery = send_once(context, f"morning:{day}", message, resend=resend)
    return ReportSummary(day=day, counts=counts, files=tuple(files), delivery=delivery)
