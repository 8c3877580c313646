"""The weekly email. Its readers may not be the report's, so it has a workbook of its own and no link to the report."""

from collections.abc import Sequence
from dataclasses import replace

from pricedawn.model.opportunity import Opportunities
from pricedawn.report import buying
from pricedawn.report.email import compose
from pricedawn.report.message import XLSX, Attachment, Letter, dated_name
from pricedawn.report.opportunity_sheet import opportunity_sheet
from pricedawn.report.sheet import SummaryLine
from pricedawn.report.weekly_supplier_parts import SupplierPart
from pricedawn.report.wording import Wording
from pricedawn.report.workbook import render_workbook

_ROWS_BESIDE_A_LINK = 2  # of each kind: the buying page and the workbook have the rest, and the sums
_ROWS_WITH_NO_LINK = 3


def weekly_letter(
    opportunities: Opportunities, words: Wording, *, link: str | None = None, parts: Sequence[SupplierPart] = ()
) -> Letter:
    """Write the email. `link` opens the buying page for the one buyer who gets this copy."""
    answer = buying.summary(opportunities, words)
    subject = words("buying.subject", shop=opportunities.shop, day=words.day(opportunities.day), answer=answer)
    most_per_kind = _ROWS_BESIDE_A_LINK if link else _ROWS_WITH_NO_LINK
    letter = compose(
        "weekly_email",
        subject,
        words,
        found=opportunities,
        buying_link=link,
        supplier_parts=parts,
        most_per_kind=most_per_kind,
    )
    workbook = render_workbook(_summary_lines(opportunities, words), [opportunity_sheet(opportunities, words)], words)
    attachment = Attachment(dated_name("opportunities.xlsx", opportunities.day), XLSX, workbook)
    return replace(letter, attachments=(attachment,))


def _summary_lines(opportunities: Opportunities, words: Wording) -> list[SummaryLine]:
    lines = [SummaryLine(f"{opportunities.shop} · {words('buying.title')} · {words.long_day(opportunities.day)}")]
    for section in buying.sections(opportunities):
        lines.append(SummaryLine(words(f"buying_part.{section.key}"), len(section.rows)))
    lines += [SummaryLine(notice) for notice in buying.notices(opportunities, words)]
    lines += [SummaryLine(note) for note in buying.basis(opportunities, words)]
    return lines
