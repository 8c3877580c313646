"""Rivals' URLs that an editor gives for our products."""

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.pasted_states import pasted_statuses
from pricedawn.jobs.review.pasted_urls import (
    MAX_URLS,
    Paste,
    PasteOutcome,
    RefusedPaste,
    paste_sheet,
    paste_urls,
    remove_url,
)
from pricedawn.language.errors import UserError
from pricedawn.report.rendering import clip
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.text.names import name_key
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response

_URLS_A_PAGE = 50
_MOST_REFUSALS = 200


def show(call: PageCall, problem: str | None = None, details: list[str] | None = None, taken: int = 0) -> Response:
    products = load_catalog(call.context).products
    statuses, wanted = pasted_statuses(call.context, products), list(map(name_key, call.asked("q").split()))
    texts = (f"{each.pasted.sku} {each.pasted.url} {each.product and each.product.title}" for each in statuses)
    found = [each for each, text in zip(statuses, texts, strict=True) if all(w in name_key(text) for w in wanted)]
    return call.page(
        "urls.html",
        400 if problem and not taken else 200,
        problem=problem,
        details=details or [],
        taken=taken,
        products={product.sku: product for product in products},
        listed=call.slice(found, _URLS_A_PAGE),
        searchable=len(statuses) > 10,
    )


def act(call: PageCall) -> Response:
    context, form = call.context, call.form
    if form["do"] == "remove":
        remove_url(context, form["site"], form["url"], form["sku"])
        return call.redirect("urls", page=call.asked("page"), q=call.asked("q"), done="removed")
    products = load_catalog(context).products
    if form["do"] == "add":
        outcome = paste_urls(context, products, [Paste(form["product"], form["url"])])
        return (
            show(call, _sentence(call, outcome.refused[0])) if outcome.refused else call.redirect("urls", done="pasted")
        )
    if not form.upload:
        return show(call, call.words("upload.no_file"))
    try:
        return _sheet_page(call, paste_sheet(context, products, clip(form.upload.name), form.upload.content))
    except StoreUnavailable:
        raise
    except UserError as error:
        return show(call, call.words("upload.unreadable"), [call.words.cause(error)])


def _sheet_page(call: PageCall, outcome: PasteOutcome) -> Response:
    problem = call.words("urls.left_out", len(outcome.refused)) if outcome.refused else None
    if outcome.refused and not outcome.refused[0].row:
        return show(call, _sentence(call, outcome.refused[0]))
    return show(call, problem, [_sentence(call, each) for each in outcome.refused[:_MOST_REFUSALS]], outcome.taken)


def _sentence(call: PageCall, refused: RefusedPaste) -> str:
    words, sites = call.words, clip(", ".join(call.context.settings.sites), 150)
    sentence = words(f"refused.{refused.why}", text=clip(refused.text, 80), sites=sites, most=words.number(MAX_URLS))
    return words("upload.row", row=refused.row, problem=sentence) if refused.row else sentence
