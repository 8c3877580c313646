"""A site's price list as something that an upload can replace. Its rows are compared as a catalogue's products are."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from pricedawn.catalog.differences import differences_between, signs_of_damage, signs_of_shrinking
from pricedawn.catalog.price_list import PriceListItem
from pricedawn.catalog.price_list_changes import ItemChange, changes_between
from pricedawn.catalog.rival_list import RivalPrice
from pricedawn.jobs.catalog.proposals import Preview
from pricedawn.jobs.context import Context
from pricedawn.jobs.file_versions import FileVersions
from pricedawn.jobs.offers.list_versions import ListChoice, choice_file, list_versions
from pricedawn.jobs.offers.price_lists import check_price_list, our_brands
from pricedawn.jobs.offers.rival_lists import check_rival_list
from pricedawn.jobs.sites import Site, load_entries
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.offer import Listing
from pricedawn.model.product import Catalog, CatalogProblem, Product
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.text.names import name_key


@dataclass(frozen=True, kw_only=True)
class ListContents:
    file: UserFile
    rows: Sequence[Listing]  # each listing once, at its latest price
    problems: tuple[CatalogProblem, ...]
    unused_money: tuple[str, ...] = ()  # the headers

    @property
    def items(self) -> list[PriceListItem]:
        """A supplier's rows. A file of rivals' prices has none."""
        return [row for row in self.rows if isinstance(row, PriceListItem)]

    @property
    def rivals(self) -> list[str]:
        return list(dict.fromkeys(row.rival for row in self.rows if isinstance(row, RivalPrice) and row.rival))

    @property
    def latest_price_at(self) -> datetime | None:
        return max((row.seen_at for row in self.rows if isinstance(row, RivalPrice)), default=None)

    def as_catalog(self) -> Catalog:
        products = (
            Product(sku=_label(row), title=row.title or "", price=row.price, gtin=row.gtin) for row in self.rows
        )
        return Catalog(products=tuple(products), problems=self.problems, file=self.file.name)


@dataclass(frozen=True, kw_only=True)
class ListPreview(Preview):
    contents: ListContents
    changes: Sequence[ItemChange] = ()  # in a supplier's costs and terms


@dataclass(frozen=True)
class ReplaceableList:
    context: Context
    entry: Site

    @property
    def versions(self) -> FileVersions:
        return list_versions(self.context, self.entry)

    @property
    def _holds_rivals_prices(self) -> bool:
        return self.entry.settings.role == "competitor"

    def in_use(self) -> tuple[ListContents | None, StoredProblem | None]:
        """Give today's list, or else why it can't be used."""
        try:
            contents = self._read(self.versions.todays())
        except StoreUnavailable:
            raise
        except UserError as error:
            return None, error.problem
        self.versions.keep_as_last_good(contents.file)
        return contents, None

    def preview(self, source: UserFile) -> ListPreview:
        before, _ = self.in_use()
        return self._compare(before, self._read(source))

    def use(self, source: UserFile, *, accept_warnings: bool) -> bool:
        before, _ = self.in_use()
        if self._compare(before, self._read(source)).warnings and not accept_warnings:
            return False
        taken_back: frozenset[str] = frozenset()
        is_going_back = source == self.versions.previous.read()
        if before and is_going_back and self._holds_rivals_prices:
            taken_back = frozenset(row.variant_id or "" for row in before.rows)
        self.versions.use(source)
        self.versions.keep_as_last_good(source)
        choice = ListChoice(file=source.digest, at=self.context.clock.now(), taken_back=taken_back)
        choice_file(self.context, self.entry).write(choice)  # last, since it has the list read again
        return True

    def _read(self, file: UserFile) -> ListContents:
        settings = self.context.settings
        now = self.context.clock.now()
        if not self._holds_rivals_prices:
            price_list = check_price_list(settings, self.entry.settings, file, now, partial(our_brands, self.context))
            return ListContents(
                file=file, rows=price_list.listings, problems=price_list.problems, unused_money=price_list.unused_money
            )
        found = check_rival_list(settings, self.entry.settings, file, now)
        if not found.prices:  # they were all ours
            raise UserError(in_file(file.name, Problem.of("price_list.no_price")))
        latest = {(name_key(row.rival), row.variant_id): row for row in found.prices}
        return ListContents(file=file, rows=list(latest.values()), problems=found.problems)

    def _compare(self, before: ListContents | None, after: ListContents) -> ListPreview:
        differences = differences_between(before.as_catalog() if before else Catalog(products=()), after.as_catalog())
        min_share = self.context.settings.catalog.min_share
        warnings = signs_of_shrinking(differences.before, differences.after, min_share)
        warnings += signs_of_damage(differences, min_share)
        if before and after.file != self.versions.previous.read():
            warnings += self._signs_of_age(before, after)
        return ListPreview(
            proposal=after.file.digest,
            differences=differences,
            warnings=warnings,
            currencies={_label(row): row.currency for row in after.rows if row.currency},
            contents=after,
            changes=changes_between(before.items if before else (), after.items),
        )

    def _signs_of_age(self, before: ListContents, after: ListContents) -> list[Problem]:
        """Warn of an old file of rivals' prices: the moves that it shows won't happen, since later prices stay."""
        if not before.latest_price_at or not after.latest_price_at:
            return []
        day_of = self.context.settings.calendar.day_of
        day, day_in_use = day_of(after.latest_price_at), day_of(before.latest_price_at)
        if day >= day_in_use:
            return []
        return [Problem.of("rival_list.older_file", day=day, day_in_use=day_in_use)]


def replaceable_lists(context: Context) -> list[ReplaceableList]:
    return [ReplaceableList(context, entry) for entry in load_entries(context) if entry.settings.price_list]


def _label(row: Listing) -> str:
    """Name a listing for people, and uniquely. A price in another currency is another row, and so is no move."""
    rival = row.rival if isinstance(row, RivalPrice) else ""
    return " · ".join(filter(None, (rival, *(row.variant_id or "").split("|"), row.currency)))
