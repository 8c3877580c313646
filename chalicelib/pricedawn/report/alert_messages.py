"""An alert as an email, in Slack's form, and as the JSON of a signed webhook."""

import json
from dataclasses import replace
from urllib.parse import quote

from pricedawn.model.alert import Alert, AlertLine
from pricedawn.model.money import money_field
from pricedawn.report import alert_sentences
from pricedawn.report.csv_table import csv_for_excel
from pricedawn.report.email import compose
from pricedawn.report.links import web_link
from pricedawn.report.message import Attachment, Letter
from pricedawn.report.wording import Wording

_EMAIL_LINES_TO_TRY = (50, 25, 10, 0)
_ALWAYS_FIT_IN_AN_EMAIL = 10
_SLACK_CHARACTERS = 35_000  # it cuts a message at 40,000
# Slack pings for <!channel>. Other chats that take its form also ping for a bare @channel.
_SLACK_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\N{ZERO WIDTH SPACE}"})
_KEPT_IN_AN_ADDRESS = "%/:?#=&+,;!$()[]"


def alert_letter(alert: Alert, words: Wording) -> Letter:
    """Write the email. A long one also has all of its lines in a file, since they may not all be shown."""
    subject = alert_sentences.subject(alert, words)
    letter = compose("alert_email", subject, words, rows_to_try=_EMAIL_LINES_TO_TRY, alert=alert, say=alert_sentences)
    if len(alert.lines) <= _ALWAYS_FIT_IN_AN_EMAIL:
        return letter
    records = [_record(line, words.currency) for line in alert.lines]
    columns = dict.fromkeys(column for record in records for column in record)
    file = Attachment("alert.csv", "text/csv", csv_for_excel(list(columns), records))
    return replace(letter, attachments=(file,))


def slack_body(alert: Alert, words: Wording) -> bytes:
    """Write as many lines as fit, and count the rest. Previews are off, or Slack would visit the rivals' pages."""
    title = words("alert.subject", watchlist=alert.watchlist, headline=alert_sentences.headline(alert, words))
    paragraphs = [f"*{title.translate(_SLACK_ESCAPES)}*"]
    if alert.is_test:
        paragraphs.append(words("alert.test_note"))
    room = _SLACK_CHARACTERS
    for shown, line in enumerate(alert.lines):
        paragraph = _slack_paragraph(line, words)
        room -= len(paragraph)
        if room < 0:
            paragraphs.append(words("alert.more", len(alert.lines) - shown))
            break
        paragraphs.append(paragraph)
    return _as_json({"text": "\n\n".join(paragraphs), "unfurl_links": False, "unfurl_media": False})


def signed_body(alert: Alert, words: Wording) -> bytes:
    """Write the event in the shape that Standard Webhooks recommends, with every line."""
    data = {
        "shop": alert.shop,
        "watchlist": alert.watchlist,
        "summary": alert_sentences.headline(alert, words),
        "changes": [_record(line, words.currency) for line in alert.lines],
    }
    kind = "watchlist.test" if alert.is_test else "watchlist.alert"
    return _as_json({"type": kind, "timestamp": alert.made_at.isoformat(timespec="seconds"), "data": data})


def _slack_paragraph(line: AlertLine, words: Wording) -> str:
    text = "\n".join(alert_sentences.plain_lines(line, words)).translate(_SLACK_ESCAPES)
    url = web_link(line.url)
    if not url:
        return text
    return f"{text} · {quote(url, safe=_KEPT_IN_AN_ADDRESS).translate(_SLACK_ESCAPES)}"


def _record(line: AlertLine, currency: str) -> dict[str, object]:
    record: dict[str, object] = {
        "sku": line.sku,
        "title": line.title,
        "site": line.site_name,
        "kind": line.kind,
        "before": money_field(line.before, currency),
        "after": money_field(line.after, currency),
        "currency": currency,
        "promotion": line.promotion.kind if line.promotion else None,
        "seen_at": line.seen_at.isoformat(timespec="seconds"),
        "url": line.url,
        "our_price": money_field(line.our_price, currency),
        "verdict": line.verdict,
    }
    if line.cost is not None:
        record["cost"] = money_field(line.cost, currency)
        record["margin"] = None if line.margin is None else f"{line.margin:.4f}"
    return record


def _as_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
