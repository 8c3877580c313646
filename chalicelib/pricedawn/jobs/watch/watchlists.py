"""List the watchlists, those in the settings and those that editors saved."""

import json
import logging
from collections.abc import Iterable

from pydantic import ValidationError

from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.comparison import Comparison
from pricedawn.model.watch import SavedWatchlist
from pricedawn.settings.watch import Watchlist, WatchSettings
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.api_keys import API_KEYS
from pricedawn.store.tables.watch import SAVED_WATCHLISTS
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
        watchlists.setdefault(
            saved.key, _watchlist(context, saved.name, settings, is_saved=True, saved_by=saved.editor)
        )
    return list(watchlists.values())


def find_watchlist(context: Context, name: str) -> Watchlist:
    """Give the watchlist with this name or key. Raises UserError, so that a removed one never stands for everything."""
    for watchlist in load_watchlists(context):
        if watchlist.key == name_key(name):
            return watchlist
    raise UserError(Problem.of("watch.unknown", name=name))


def watched(watchlist: Watchlist, comparisons: Iterable[Comparison]) -> list[Comparison]:
    """Keep the comparisons of the watchlist's products."""
    return [each for each in comparisons if watchlist.picks(each.product, (quote.site_name for quote in each.quotes))]


def save_watchlist(context: Context, name: str, settings: WatchSettings, *, editor: str | None = None) -> Watchlist:
    """Store a watchlist, in the place of a saved one of that name. Raises UserError if it can't be saved."""
    try:
        watchlist = _watchlist(context, name, settings, is_saved=True, saved_by=editor)
    except ValidationError:
        raise UserError(Problem.of("watch.bad_name")) from None
    if watchlist.webhook:  # an editor must not be able to name any of the operator's secrets
        raise UserError(Problem.of("watch.saved_webhook"))
    if watchlist.key in map(name_key, context.settings.watch):
        raise UserError(Problem.of("watch.in_settings", name=watchlist.name))
    others = [saved for saved in context.store.query(SAVED_WATCHLISTS, CONTROL) if saved.key != watchlist.key]
    if len(others) >= MAX_SAVED:
        raise UserError(Problem.of("watch.too_many", most=MAX_SAVED))
    saved = SavedWatchlist(
        key=watchlist.key,
        name=watchlist.name,
        settings=settings.model_dump_json(exclude_defaults=True),
        saved_at=context.clock.now(),
        editor=editor,
    )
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
    context.store.delete(SAVED_WATCHLISTS, CONTROL, [watchlist.key])


def _watchlist(
    context: Context, name: str, settings: WatchSettings, *, is_saved: bool = False, saved_by: str | None = None
) -> Watchlist:
    keys = settings.model_dump(exclude_defaults=True)
    keys.setdefault("language", context.settings.shop.language)
    return Watchlist(name=name, is_saved=is_saved, saved_by=saved_by, **keys)
