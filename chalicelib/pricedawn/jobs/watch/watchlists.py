"""List the watchlists, those in the settings and those that editors saved."""

import json
import logging
from collections.abc import Iterable

from pydantic import ValidationError

from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.comparison import Comparison
from pricedawn.model.watch import ReplacedWatchlist, SavedWatchlist
from pricedawn.settings.watch import Watchlist, WatchSettings
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.api_keys import API_KEYS
from pricedawn.store.tables.watch import REPLACED_WATCHLISTS, SAVED_WATCHLISTS, UNDONE_WITHIN
from pricedawn.text.names import name_key

log = logging.getLogger(__name__)

MAX_SAVED = 50  # the dispatcher reads them all every minute


def load_watchlists(context: Context) -> list[Watchlist]:
    """List every watchlist, the settings' first. One in the settings hides a saved one of the same name."""
    configured = [_watchlist(context, name, settings) for name, settings in context.settings.watch.items()]
    watchlists = {watchlist.key: watchlist for watchlist in configured}
    for saved in context.store.query(SAVED_WATCHLISTS, CONTROL):
        try:
            settings = WatchSettings.model_validate(json.loads(saved.settings))
        except ValidationError:
            log.warning('The saved watchlist "%s" is left out: this release cannot read it.', saved.name)
            continue
        watchlists.setdefault(saved.key, _watchlist(context, saved.name, settings, saved))
    return list(watchlists.values())


def find_watchlist(context: Context, name: str) -> Watchlist:
    """Give the watchlist with this name or key. Raises UserError, so that a removed one never stands for everything."""
    for watchlist in load_watchlists(context):
        if watchlist.key == name_key(name):
            return watchlist
    raise UserError(Problem.of("watch.unknown", name=name))


def linked_watchlist(context: Context, link_mark: str | None) -> Watchlist | None:
    """Give the watchlist that a link was made for, or None if it has been removed or changed since."""
    return next((watchlist for watchlist in load_watchlists(context) if watchlist.link_mark == link_mark), None)


def watched(watchlist: Watchlist, comparisons: Iterable[Comparison]) -> list[Comparison]:
    """Keep the comparisons of the watchlist's products."""
    return [each for each in comparisons if watchlist.picks(each.product, (quote.site_name for quote in each.quotes))]


def save_watchlist(context: Context, name: str, settings: WatchSettings, *, editor: str | None = None) -> Watchlist:
    """Store a watchlist, in the place of a saved one of that name. Raises UserError if it can't be saved."""
    now = context.clock.now()
    before = next((each for each in context.store.query(SAVED_WATCHLISTS, CONTROL) if each.key == name_key(name)), None)
    saved = SavedWatchlist(
        key=name_key(name),
        name=name,
        settings=settings.model_dump_json(exclude_defaults=True),
        saved_at=now,
        editor=editor,
        created_at=before.created_at if before else now,
    )
    try:
        watchlist = _watchlist(context, name, settings, saved)
    except ValidationError:
        raise UserError(Problem.of("watch.bad_name")) from None
    if watchlist.webhook:  # an editor must not be able to name any of the operator's secrets
        raise UserError(Problem.of("watch.saved_webhook"))
    _check_room_for(context, saved)
    if not before:
        context.store.delete(REPLACED_WATCHLISTS, CONTROL, [saved.key])  # an undo must not swap it for another
    elif before.settings != saved.settings:
        _keep_for_undo(context, before)
    context.store.put(SAVED_WATCHLISTS, [saved])
    return watchlist


def remove_watchlist(context: Context, name: str) -> None:
    """Delete a saved watchlist. Raises UserError for one that is in the settings, or nowhere."""
    watchlist = find_watchlist(context, name)
    if not watchlist.is_saved:
        raise UserError(Problem.of("watch.in_settings", name=watchlist.name))
    # Its keys go too, or they would open a later watchlist of the same name.
    keys = [key.digest for key in context.store.query(API_KEYS, CONTROL) if key.watchlist == watchlist.key]
    context.store.delete(API_KEYS, CONTROL, keys)
    saved = context.store.get(SAVED_WATCHLISTS, CONTROL, watchlist.key)
    if saved:
        _keep_for_undo(context, saved)
    context.store.delete(SAVED_WATCHLISTS, CONTROL, [watchlist.key])


def replaced_watchlists(context: Context) -> list[ReplacedWatchlist]:
    """List the edits and removals that can be undone, the latest first."""
    since = context.clock.now() - UNDONE_WITHIN
    recent = [each for each in context.store.query(REPLACED_WATCHLISTS, CONTROL) if each.replaced_at > since]
    return sorted(recent, key=lambda each: each.replaced_at, reverse=True)


def restore_watchlist(context: Context, name: str) -> None:
    """Undo a saved watchlist's last edit or its removal, which revives its links. Raises UserError if there is none."""
    for replaced in replaced_watchlists(context):
        if replaced.saved.key == name_key(name):
            _check_room_for(context, replaced.saved)
            context.store.put(SAVED_WATCHLISTS, [replaced.saved])
            context.store.delete(REPLACED_WATCHLISTS, CONTROL, [replaced.saved.key])
            return
    raise UserError(Problem.of("watch.nothing_to_undo"))


def _keep_for_undo(context: Context, saved: SavedWatchlist) -> None:
    context.store.put(REPLACED_WATCHLISTS, [ReplacedWatchlist(saved=saved, replaced_at=context.clock.now())])


def _check_room_for(context: Context, saved: SavedWatchlist) -> None:
    if saved.key in map(name_key, context.settings.watch):
        raise UserError(Problem.of("watch.in_settings", name=saved.name))
    others = [other for other in context.store.query(SAVED_WATCHLISTS, CONTROL) if other.key != saved.key]
    if len(others) >= MAX_SAVED:
        raise UserError(Problem.of("watch.too_many", most=MAX_SAVED))


def _watchlist(context: Context, name: str, settings: WatchSettings, saved: SavedWatchlist | None = None) -> Watchlist:
    keys = settings.model_dump(exclude_defaults=True)
    keys.setdefault("language", context.settings.shop.language)
    if saved:
        keys |= {"is_saved": True, "saved_by": saved.editor, "created_at": saved.created_at}
    return Watchlist(name=name, **keys)
