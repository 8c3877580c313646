"""Match one site, taking up the work where the last run left it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from functools import cached_property
from operator import attrgetter

from pricedawn.jobs.context import Context
from pricedawn.jobs.matching.embeddings import load_model
from pricedawn.jobs.matching.memory_file import load_memory, save_memory
from pricedawn.jobs.matching.site_inputs import SiteInputs
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.match.collecting import seldom_collecting
from pricedawn.match.labels import Decisions
from pricedawn.match.learning import Knowledge, sum_up
from pricedawn.match.matcher import run_matcher
from pricedawn.match.memory import version_of
from pricedawn.match.pairing import Pairing
from pricedawn.match.reranker import with_opinions
from pricedawn.model.address import digest
from pricedawn.model.match import Lessons, Match, MatchingRecord
from pricedawn.model.product import Product
from pricedawn.store import file_names
from pricedawn.store.file_names import EMBEDDING_MODEL
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.matches import MATCHES, MATCHING, pair_key

_DRIFT = 0.1  # scores move a little with every price, which is not worth a write
_WRITES_AT_ONCE = 2000
_substance = attrgetter(*(field.name for field in fields(Match) if field.name not in ("score", "components")))


def records_of(context: Context) -> dict[str, MatchingRecord]:
    """Of the sites in the settings, by key."""
    keys = {site.key for site in load_sites(context)}
    return {record.site: record for record in context.store.query(MATCHING, CONTROL) if record.site in keys}


def market_knowledge(context: Context, records: Mapping[str, MatchingRecord]) -> Knowledge:
    return sum_up((record.lessons for record in records.values()), context.settings.matching.threshold)


@dataclass
class SiteMatching:
    context: Context
    site: Site
    products: Sequence[Product]
    deadline: datetime | None

    @seldom_collecting()
    def run(self) -> bool:
        self._records = records_of(self.context)
        record = self._records.get(self.site.key) or MatchingRecord(site=self.site.key, day=date.min, inputs="")
        decisions, opinions = self._inputs.decisions(), self._inputs.opinions()
        if record.inputs != self._digest(decisions, opinions):
            # Until it ends, the site counts as unfinished, and half-written matches are not taken for whole.
            self._keep(replace(record, day=date.min, inputs=""))
            if not (done := self._match(record, decisions, opinions)):
                return False
            record = done
        if record.day != self.context.today:
            self._keep(replace(record, day=self.context.today))
        return True

    @cached_property
    def _inputs(self) -> SiteInputs:
        return SiteInputs.load(self.context, self.site, self.products)

    @cached_property
    def _items_digest(self) -> str:
        return self._inputs.digest()

    @property
    def _knowledge(self) -> Knowledge:
        return market_knowledge(self.context, self._records)

    def _match(
        self, record: MatchingRecord, decisions: Decisions, opinions: Mapping[tuple[str, str], bool | None]
    ) -> MatchingRecord | None:
        context, inputs, key = self.context, self._inputs, self.site.key
        embedder = load_model(context.files) if context.settings.matching.embeddings else None
        memory_file = file_names.matching_memory(key)
        pairing = Pairing(
            inputs.ours,
            inputs.theirs,
            embedder=embedder,
            memory=load_memory(context.files, memory_file, embedder),
            describe=inputs.descriptions,
        )
        result = run_matcher(
            pairing,
            site=key,
            decisions=decisions,
            lessons=record.lessons,
            lessons_of_other_sites=[other.lessons for other in self._records.values() if other.site != key],
            threshold=context.settings.matching.threshold,
            out_of_time=self._out_of_time,
        )
        record = self._learnt(record, result.lessons)
        save_memory(context.files, memory_file, pairing)
        if result.matches is None or not self._write(with_opinions(result.matches, opinions), decisions):
            return None
        used = self._digest(decisions, opinions) if result.used_all_aliases else ""
        return replace(record, day=date.min, inputs=used, model=embedder.name if embedder else None)

    def _write(self, matches: Sequence[Match], decisions: Decisions) -> bool:
        store, key = self.context.store, self.site.key
        wanted = {pair_key(match.offer_id, match.sku): match for match in matches}
        void = []
        for stored in store.query(MATCHES, key):
            if (match := wanted.get(name := pair_key(stored.offer_id, stored.sku))) is None:
                void.append(name)
            elif _as_good(stored, match):
                del wanted[name]
        # Someone may have decided while we worked. Their row stands.
        meanwhile = {pair_key(offer, sku) for (sku, offer), _ in decisions.items() ^ self._inputs.decisions().items()}
        store.delete(MATCHES, key, [name for name in void if name not in meanwhile])
        changed = [match for name, match in wanted.items() if name not in meanwhile]
        for start in range(0, len(changed), _WRITES_AT_ONCE):
            if start and self._out_of_time():
                return False
            store.put(MATCHES, changed[start : start + _WRITES_AT_ONCE])
        return True

    def _digest(self, decisions: Decisions, opinions: Mapping[tuple[str, str], bool | None]) -> str:
        context, knowledge = self.context, self._knowledge
        model = context.settings.matching.embeddings and context.files.modified_at(EMBEDDING_MODEL)
        aliases = sorted((word, sorted(others)) for word, others in knowledge.aliases.items())
        return digest(self._items_digest, version_of(None), model, knowledge.threshold, aliases, decisions, opinions)

    def _learnt(self, record: MatchingRecord, lessons: Lessons) -> MatchingRecord:
        if lessons != record.lessons:
            record = replace(record, day=date.min, inputs="", lessons=lessons)
            self._keep(record)
        return record

    def _keep(self, record: MatchingRecord) -> None:
        self._records[record.site] = self.context.store.update(MATCHING, CONTROL, record.site, lambda _: record)

    def _out_of_time(self) -> bool:
        return self.deadline is not None and self.context.clock.now() >= self.deadline


def _as_good(stored: Match, match: Match) -> bool:
    return stored == match or (
        _substance(stored) == _substance(match)
        and abs(stored.score - match.score) < _DRIFT
        and all(abs(stored.components.get(name, -1) - part) < _DRIFT for name, part in match.components.items())
    )
