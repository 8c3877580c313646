"""The review's questions as the morning found them, brought up to date with what people have done since."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date, timedelta

from pricedawn.compare.quotes import make_quote
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.matching.summary import matching_records
from pricedawn.jobs.morning.rivals import Rivals, rival_of
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.pricing.market import load_market
from pricedawn.jobs.review.decisions import decisions
from pricedawn.jobs.review.questions import belongs_in, question_about, questions_from_quotes
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.access import Pair
from pricedawn.model.address import digest
from pricedawn.model.comparison import Quote
from pricedawn.model.product import Product
from pricedawn.model.review import PairQuestion, QuestionList
from pricedawn.store import file_names
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import MATCHES, pair_key
from pricedawn.store.tables.offers import OFFERS

_LASTS_FOR = timedelta(days=1)  # our day turns before the next morning has made its list


@dataclass(frozen=True, kw_only=True)
class _MorningQuestions:
    day: date
    matching: str  # a digest of the matching that raised them
    questions: list[PairQuestion]
    answered: list[Pair]  # to tell which answers have been taken back
    quotes: dict[str, list[Quote]]  # of the answered pairs' products, by SKU


def keep_morning_questions(context: Context, products: Sequence[Product], rivals: Rivals) -> None:
    answered = [Pair(item.site, item.offer_id, item.sku) for _, item in decisions(context)]
    answered += _equivalent_pairs(context)
    quotes = {pair.sku: rivals.quotes.get(pair.sku, []) for pair in answered}
    for name in QuestionList:
        kept = _MorningQuestions(
            day=context.today,
            matching=_digest_of_matching(context),
            questions=questions_from_quotes(context, products, name, rivals),
            answered=answered,
            quotes=quotes,
        )
        _morning_file(context, name).write(kept)


def forget_morning_questions(context: Context) -> None:
    for name in QuestionList:
        _morning_file(context, name).delete()


def morning_questions(
    context: Context, products: Sequence[Product], name: QuestionList, *, answered: Set[Pair]
) -> list[PairQuestion] | None:
    """Give the morning's list. Give None if it kept none, or if the matches or the products in it have changed."""
    kept = _morning_file(context, name).read_once()
    if not kept or not timedelta() <= context.today - kept.day <= _LASTS_FOR:
        return None
    if kept.matching != _digest_of_matching(context):
        return None
    priced = {product.sku: product for product in products if product.price}
    if any(_has_changed(question.product, priced) for question in kept.questions):
        return None
    equivalents = _equivalent_pairs(context)
    sites = {site.key: site for site in load_sites(context)}
    questions = {question.pair: question for question in kept.questions}
    for pair in kept.answered:
        if pair not in answered and pair not in equivalents and pair.sku in priced and pair.site in sites:
            quotes = kept.quotes[pair.sku]
            question = _asked_again(context, name, pair, product=priced[pair.sku], site=sites[pair.site], quotes=quotes)
            if question:
                questions[pair] = question
    return [question for pair, question in questions.items() if pair.site in sites and pair not in equivalents]


def _has_changed(then: Product, products: Mapping[str, Product]) -> bool:
    now = products.get(then.sku)
    return now is None or (now.price, now.title) != (then.price, then.title)


def _asked_again(
    context: Context, name: QuestionList, pair: Pair, *, product: Product, site: Site, quotes: Sequence[Quote]
) -> PairQuestion | None:
    """Make the question of a pair whose answer was taken back, if it belongs in this list."""
    match = context.store.get(MATCHES, pair.site, pair_key(pair.offer_id, pair.sku))
    offer = context.store.get(OFFERS, pair.site, pair.offer_id)
    if not match or not offer or offer.withdrawn or not belongs_in(name, match):
        return None
    if site.settings.role != "competitor":
        return PairQuestion(product=product, site_name=site.name, offer=offer, match=match) if match.review else None
    rival = rival_of(context, site, load_market(context), last_rates={})
    quote = make_quote(product, match, with_site_doubt(offer, hold_on(site.record, context.today)), rival=rival)
    others = [other for other in quotes if (other.match.site, other.match.offer_id) != (pair.site, pair.offer_id)]
    return question_about(context, product, quote, quotes=[*others, quote], rival=rival)


def _equivalent_pairs(context: Context) -> set[Pair]:
    declared = (item for site in load_sites(context) for item in context.store.query(EQUIVALENTS, site.key))
    return {Pair(item.site, item.offer_id, item.sku) for item in declared}


def _digest_of_matching(context: Context) -> str:
    return digest(*(record.inputs for record in matching_records(context).values()))


def _morning_file(context: Context, name: QuestionList) -> KeptFile[_MorningQuestions]:
    return KeptFile(context.files, file_names.worklist(f"morning-{name}"), _MorningQuestions)
