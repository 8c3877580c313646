"""What `purge` and `copy` do to the market's history."""

import logging
from datetime import date

from msgspec.structs import replace

from pricedawn.jobs.context import Files
from pricedawn.jobs.history import market_files
from pricedawn.jobs.history.market_files import HistoryFile, Quarter, Register, encoded
from pricedawn.jobs.history.market_history import MarketHistory

log = logging.getLogger(__name__)


def erase_rival(files: Files, site: str) -> None:
    """Erase a site's offers and their prices. The verdicts stay as the mornings gave them, and so does its name."""
    for currency in market_files.stored_currencies(files):
        register_file = market_files.register_file(files, currency)
        register = register_file.read()
        if register is None or site not in register.site_names:
            continue
        for sku, kept in register.products.items():
            entry = market_files.decode_entry(kept)
            others = tuple(offer for offer in entry.offers if offer.site != site)
            register.products[sku] = encoded(replace(entry, offers=others))
        register.read_since.pop(site, None)
        register_file.write(register)
        for start in register.quarters:
            _erase_from_quarter(market_files.quarter_file(files, currency, start), site)


def _erase_from_quarter(file: HistoryFile[Quarter], site: str) -> None:
    quarter = file.read_required()
    its_keys = market_files.steps_key(site, "")
    for sku, kept in quarter.offers.items():
        by_offer = market_files.decode_offers(kept)
        quarter.offers[sku] = encoded({key: steps for key, steps in by_offer.items() if not key.startswith(its_keys)})
    file.write(quarter)


def copy_history(source: Files, destination: Files, today: date) -> int:
    """Copy the history whole, as its files belong together. Give how many files were written.

    Two histories are not merged. The one with more mornings is used, and what it replaces is set aside.
    """
    written = 0
    for currency in market_files.stored_currencies(source):
        incoming = _mornings(source, currency)
        present = _mornings(destination, currency)
        if len(present) > len(incoming):
            if not incoming <= present:
                log.warning("The destination's history has more mornings than the source's, and stays as it is.")
            continue
        if not present <= incoming:
            log.warning("The destination's history had other mornings. Its files were set aside, and replaced.")
            for file in _files_of(destination, currency):
                file.copy_aside(today)
                file.delete()
        for file in _files_of(source, currency):
            for name in file.copies:
                content = source.read(name)
                if content is not None and destination.read(name) != content:
                    destination.write(name, content)
                    written += 1
    return written


def _mornings(files: Files, currency: str) -> set[date]:
    return {morning.day for morning in MarketHistory(files, currency).mornings(date.min, date.max)}


def _files_of(files: Files, currency: str) -> list[HistoryFile[Quarter] | HistoryFile[Register]]:
    """List a history's files, the register last."""
    starts = market_files.stored_quarters(files, currency)
    quarters = [market_files.quarter_file(files, currency, start) for start in starts]
    return [*quarters, market_files.register_file(files, currency)]
