"""The page that shops find in our User-Agent, and the keys that check our signatures."""

import re

from werkzeug import Response

from pricedawn.jobs.crawl.bot_keys import key_directory
from pricedawn.language.word_files import LANGUAGES
from pricedawn.model.watch import MAX_DAYTIME_REQUESTS
from pricedawn.report.links import web_link
from pricedawn.settings.root import Settings
from pricedawn.web.call import PageCall
from pricedawn.web.headers import page_headers
from pricedawn.web.rendering import page_words, render

_EMAIL_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
_PUBLIC_HEADERS = {"Cache-Control": "public, max-age=3600", "Vary": "Accept-Language", "X-Robots-Tag": "all"}


def show(call: PageCall) -> Response:
    """Say who we are, and how to slow or block us. It never says which shops we watch."""
    settings = call.context.settings
    html = render(
        "bot.html",
        page_words(settings, _visitors_language(call)),
        settings=settings,
        delay=_shortest_delay(settings),
        daytime_requests=MAX_DAYTIME_REQUESTS,
        contact_link=_contact_link(settings.bot.contact or ""),
    )
    return Response(html, headers=page_headers() | _PUBLIC_HEADERS)


def show_keys(call: PageCall) -> Response:
    directory = key_directory(call.context, call.request.headers.get("Host", ""))
    if not directory:
        return Response("This bot signs no requests.", status=404)
    body, headers = directory
    return Response(body, headers={**headers, "X-Content-Type-Options": "nosniff"})


def _visitors_language(call: PageCall) -> str | None:
    """Give the first of our languages that the address or the browser asks for."""
    for tag in (call.query("lang"), *call.request.accept_languages.values()):
        language = tag.partition("-")[0].lower()
        if language in LANGUAGES:
            return language
    return None


def _shortest_delay(settings: Settings) -> float:
    own_delays = [site.delay for site in settings.sites.values() if site.delay is not None]
    shortest = min([settings.crawl.delay, *own_delays])
    return max(shortest, 1)


def _contact_link(contact: str) -> str | None:
    if web_link(contact):
        return contact
    mailbox = _EMAIL_ADDRESS.search(contact)
    if mailbox:
        return f"mailto:{mailbox[0]}"
    return None
