"""The list of watchlists, and the form in which an editor saves one."""

from dataclasses import dataclass

from werkzeug import Response

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.links import reading_grant
from pricedawn.jobs.access.tokens import sign
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.watch.watchlists import (
    load_watchlists,
    remove_watchlist,
    replaced_watchlists,
    restore_watchlist,
    save_watchlist,
)
from pricedawn.language.errors import UserError
from pricedawn.settings.watch import PICKING_KEYS, Watchlist
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.text.names import name_key
from pricedawn.web import watchlist_form
from pricedawn.web.call import PageCall
from pricedawn.web.watchlist_address import picks_query
from pricedawn.web.watchlist_form import BadForm, Fields


@dataclass(frozen=True, kw_only=True)
class ListedWatchlist:
    watchlist: Watchlist
    products: int  # that fit it, whoever sells them
    token: str  # opens its reports as its readers see them


def show(call: PageCall, problem: str | None = None) -> Response:
    assert call.grant
    products = load_catalog(call.context).products
    secret = link_secret(call.context)
    listed = [
        ListedWatchlist(
            watchlist=watchlist,
            products=sum(map(watchlist.may_pick, products)),
            token=sign(secret, reading_grant(call.grant.expires, watchlist)),
        )
        for watchlist in load_watchlists(call.context)
    ]
    return call.page(
        "watchlists.html",
        400 if problem else 200,
        problem=problem,
        listed=listed,
        keys={each.watchlist.key for each in listed},
        replaced=replaced_watchlists(call.context),
        picking_fields=PICKING_KEYS,
    )


def act(call: PageCall) -> Response:
    """Remove a saved watchlist, or undo its last change."""
    actions = {"remove": (remove_watchlist, "watchlist_removed"), "undo": (restore_watchlist, "undone")}
    if call.field("do") not in actions:
        return call.notice(400, "not_found")
    action, done = actions[call.field("do")]
    try:
        action(call.context, call.field("key"))
    except StoreUnavailable:
        raise
    except UserError as error:
        return show(call, call.words.cause(error.problem))
    return call.redirect("watchlists", done=done)


def show_form(call: PageCall) -> Response:
    """Show the saved watchlist that `edit` names, or a new one with the address's filter."""
    if not call.query("edit"):
        return _form(call, watchlist_form.new_fields(call, picks_query(call)))
    watchlist = _being_edited(call)
    if not watchlist:
        return show(call, call.words("watchlist_form.not_saved_here"))
    return _form(call, watchlist_form.fields_of(watchlist))


def save(call: PageCall) -> Response:
    fields = watchlist_form.typed_fields(call)
    before = _being_edited(call)
    if call.query("edit") and not before:
        return show(call, call.words("watchlist_form.not_saved_here"))
    name = before.name if before else fields["name"]
    try:
        if not before and name_key(name) in {watchlist.key for watchlist in load_watchlists(call.context)}:
            raise BadForm(call.words("watchlist_form.name_taken", name=name))
        save_watchlist(call.context, name, watchlist_form.settings_of(call, fields, before), editor=call.editor)
    except BadForm as error:
        return _form(call, {**fields, "name": name}, str(error))
    except StoreUnavailable:
        raise
    except UserError as error:
        return _form(call, {**fields, "name": name}, call.words.cause(error.problem))
    return call.redirect("watchlists", done="watchlist_saved")


def _being_edited(call: PageCall) -> Watchlist | None:
    key = name_key(call.query("edit"))
    return next((each for each in load_watchlists(call.context) if each.is_saved and each.key == key), None)


def _form(call: PageCall, fields: Fields, problem: str | None = None) -> Response:
    return call.page(
        "watchlist.html",
        400 if problem else 200,
        problem=problem,
        fields=fields,
        picking_fields=PICKING_KEYS,
        hours=watchlist_form.HOURS_BETWEEN_CHECKS,
    )
