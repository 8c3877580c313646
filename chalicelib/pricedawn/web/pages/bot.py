"""The page that shops find in our User-Agent, and the keys that check our signatures."""

import re

from pricedawn.jobs.crawl.bot_keys import key_directory
from pricedawn.report.links import web_link
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response
from pricedawn.web.rendering import page_headers, page_words, render

_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
_LANGUAGE = re.compile(r"(?:^|,)\s*(en|es)\b", re.IGNORECASE)


def show(call: PageCall) -> Response:
    """It never says which shops we watch."""
    settings = call.context.settings
    wanted = _LANGUAGE.search(f"{call.asked('lang')},{call.request.header('accept-language')}")
    contact = settings.bot.contact or ""
    mailbox = _EMAIL.search(contact)
    delays = (settings.crawl.delay, *(site.delay for site in settings.sites.values() if site.delay is not None))
    html = render(
        "bot.html",
        page_words(settings, wanted[1].lower() if wanted else None),
        settings=settings,
        delay=max(min(delays), 1),
        contact_link=web_link(contact) or (mailbox and f"mailto:{mailbox[0]}"),
    )
    public = {"Cache-Control": "public, max-age=3600", "Vary": "Accept-Language", "X-Robots-Tag": "all"}
    return Response(headers={**page_headers(), **public}, body=html.encode())


def show_keys(call: PageCall) -> Response:
    if not (directory := key_directory(call.context, call.request.header("host"))):
        return Response(status=404, headers={"Content-Type": "text/plain"}, body=b"This bot signs no requests.")
    body, headers = directory
    return Response(headers={**headers, "X-Content-Type-Options": "nosniff"}, body=body)
