"""Rivals' URLs that an editor gives for our products."""

from collections.abc import Sequence
from functools import partial

from werkzeug import Response

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.tokens import sign
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.paste_warnings import PasteWarning, warnings_about_linked_urls
from pricedawn.jobs.review.pasted_states import PastedStatus, pasted_statuses
from pricedawn.jobs.review.pasted_urls import (
    MAX_URLS,
    Paste,
    PasteOutcome,
    RefusedPaste,
    paste_sheet,
    paste_urls,
    remove_url,
)
from pricedawn.jobs.review.removed_urls import removed_urls, restore_url
from pricedawn.language.errors import UserError
from pricedawn.model.access import LinkGrant, Pair, Role
from pricedawn.report.clipping import clip
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.text.names import name_key, search_for
from pricedawn.web.call import PageCall

_URLS_PER_PAGE = 50
_MOST_REFUSALS_SHOWN = 200
_MOST_URLS_WITHOUT_SEARCH = 10


def show(
    call: PageCall, problem: str | None = None, *, details: Sequence[str] = (), outcome: PasteOutcome | None = None
) -> Response:
    """Show the forms and the URLs given so far. `outcome` is that of what has just been pasted."""
    outcome = outcome or PasteOutcome(0, [])
    products = load_catalog(call.context).products
    statuses = pasted_statuses(call.context, products)
    return call.page(
        "urls.html",
        400 if problem and not outcome.taken and not outcome.known else 200,
        problem=problem,
        details=details,
        outcome=outcome,
        warnings=outcome.warnings[:_MOST_REFUSALS_SHOWN],
        standing_warnings=warnings_about_linked_urls(call.context),
        warning_sentence=partial(_warning_sentence, call),
        pair_address=partial(_pair_address, call),
        products={product.sku: product for product in products},
        listed=call.paginate(_search(statuses, call.query("q")), _URLS_PER_PAGE),
        removed=removed_urls(call.context)[:_URLS_PER_PAGE],
        searchable=len(statuses) > _MOST_URLS_WITHOUT_SEARCH,
    )


def act(call: PageCall) -> Response:
    action = call.field("do")
    if action == "remove":
        remove_url(call.context, call.field("site"), call.field("url"), call.field("sku"))
        return call.redirect("urls", page=call.query("page"), q=call.query("q"), done="removed")
    if action == "restore":
        restored = restore_url(call.context, call.field("site"), call.field("url"), call.field("sku"))
        return call.redirect("urls", q=call.query("q"), done="url_restored" if restored else "")
    if action == "add":
        return _add_one(call)
    return _add_spreadsheet(call)


def _search(statuses: Sequence[PastedStatus], query: str) -> list[PastedStatus]:
    """Keep those whose SKU, URL and title hold every word of the query."""
    is_found = search_for(query)
    found = []
    for status in statuses:
        title = status.product.title if status.product else ""
        text = name_key(f"{status.pasted.sku} {status.pasted.url} {title}")
        if is_found(text):
            found.append(status)
    return found


def _add_one(call: PageCall) -> Response:
    products = load_catalog(call.context).products
    outcome = paste_urls(call.context, products, [Paste(call.field("product"), call.field("url"))])
    if outcome.refused:
        return show(call, _refusal_sentence(call, outcome.refused[0]))
    if outcome.known or outcome.warnings:
        return show(call, outcome=outcome)
    return call.redirect("urls", done="pasted")


def _add_spreadsheet(call: PageCall) -> Response:
    products = load_catalog(call.context).products
    file = call.uploaded_file()
    if not file:
        return show(call, call.words("upload.no_file"))
    try:
        outcome = paste_sheet(call.context, products, clip(file.name), file.content)
    except StoreUnavailable:  # no fault of the file
        raise
    except UserError as error:
        return show(call, call.words("upload.unreadable"), details=[call.words.cause(error.problem)])
    return _show_outcome(call, outcome)


def _show_outcome(call: PageCall, outcome: PasteOutcome) -> Response:
    refused = outcome.refused
    if not refused:
        return show(call, outcome=outcome)
    if not refused[0].row:  # the whole file was refused
        return show(call, _refusal_sentence(call, refused[0]))
    details = [_refusal_sentence(call, refusal) for refusal in refused[:_MOST_REFUSALS_SHOWN]]
    return show(call, call.words("urls.left_out", len(refused)), details=details, outcome=outcome)


def _warning_sentence(call: PageCall, warning: PasteWarning) -> str:
    pasted = warning.pasted
    return call.words(
        f"paste_risk.{warning.risk}", url=clip(pasted.url, 80), sku=pasted.sku, subject=clip(warning.subject, 80)
    )


def _pair_address(call: PageCall, pair: Pair) -> str:
    """Link to the page on which this match is rejected, for as long as the editor's own link lasts."""
    assert call.grant
    token = sign(link_secret(call.context), LinkGrant(Role.PAIR, call.grant.expires, pair=pair))
    return call.href("pair", site=pair.site, offer=pair.offer_id, sku=pair.sku, t=token)


def _refusal_sentence(call: PageCall, refused: RefusedPaste) -> str:
    words = call.words
    sites = clip(", ".join(call.context.settings.sites), 150)
    sentence = words(f"refused.{refused.why}", text=clip(refused.text, 80), sites=sites, most=words.number(MAX_URLS))
    if refused.row:
        return words("upload.row", row=refused.row, problem=sentence)
    return sentence
