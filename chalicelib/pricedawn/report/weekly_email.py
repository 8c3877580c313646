"""The weekly email. Its readers may not be the report's, so it has a workbook of its own and no signed link."""

from dataclasses import replace

from pricedawn.model.opportunity import Opportunities
from pricedawn.report import buying
from pricedawn.report.email import compose
from pricedawn.report.message import XLSX, Attachment, Letter
from pricedawn.report.opportunity_sheet import opportunity_sheet
from pricedawn.report.wording import Wording
from pricedawn.report.workbook import render_workbook


def weekly_letter(found: Opportunities, words: Wording) -> Letter:
    subject = words("buying.subject", shop=found.shop, day=words.day(found.day), answer=buying.summary(found, words))
    summary = [
        (f"{found.shop} · {words('buying.title')} · {words.long_day(found.day)}", None),
        *((words(f"buying_part.{part.key}"), len(part.rows)) for part in buying.parts(found)),
        *((line, None) for line in (*buying.notices(found, words), *buying.basis(found, words))),
    ]
    workbook = render_workbook(summary, [opportunity_sheet(found, words)], words)
    letter = compose("weekly_email", subject, words, found=found)
    return replace(letter, attachments=(Attachment(f"opportunities-{found.day}.xlsx", XLSX, workbook),))
