"""Find the pairs to ask a person about, with what each answer would change, and put them in order."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from pricedawn.compare.answers import effect_of_answer
from pricedawn.compare.quotes import Rival
from pricedawn.compare.review_order import AnswerStakes, in_review_order, sales_at_stake
from pricedawn.compare.verdict import judge
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.rivals import Rivals, read_rivals
from pricedawn.jobs.review.decisions import decisions
from pricedawn.jobs.review.matched_pairs import live_pairs, most_valuable_pairs
from pricedawn.jobs.review.pasted_states import pasted_statuses
from pricedawn.jobs.sites import load_suppliers
from pricedawn.model.access import Pair
from pricedawn.model.comparison import Quote
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.pasted import PastedState
from pricedawn.model.product import Product
from pricedawn.model.review import DoubtfulPair, PairQuestion, QuestionList

_EVEN_ODDS = 0.5


def review_queue(
    context: Context,
    products: Sequence[Product],
    limit: int | None = None,
    *,
    name: QuestionList = QuestionList.WAITING,
) -> list[PairQuestion]:
    """List the most useful questions, up to `limit`, with each product's together."""
    answered_skus = {decision.sku for _, decision in decisions(context)}
    ordered = most_useful_first(find_questions(context, products, name), answered_skus)
    if name is QuestionList.WAITING:
        ordered = after_pasted_questions(context, products, ordered)
    return [question for group in by_product(ordered[:limit]).values() for question in group]


def find_questions(context: Context, products: Sequence[Product], name: QuestionList) -> list[PairQuestion]:
    """Make one of the two lists, in no particular order. A product with no price is in neither."""
    priced = [product for product in products if product.price]
    if name is QuestionList.WAITING:
        return [*_rival_questions(context, priced), *supplier_questions(context, priced)]
    return _text_matches_that_set_a_price(context, priced)


def questions_from_quotes(
    context: Context, products: Sequence[Product], name: QuestionList, rivals: Rivals
) -> list[PairQuestion]:
    """Make the list that `find_questions` does, from quotes that are already read."""
    priced = [product for product in products if product.price]
    if name is QuestionList.TEXT_MATCHES:
        return _questions_about_best_prices(context, priced, rivals)
    questions = supplier_questions(context, priced)
    for product in priced:
        for quote in rivals.quotes.get(product.sku, ()):
            if quote.match.review and not quote.offer.withdrawn and not quote.is_equivalent:
                questions.append(_question_with_effect(context, product, quote, rivals=rivals))
    return questions


def supplier_questions(context: Context, products: Sequence[Product]) -> list[PairQuestion]:
    """List the doubtful pairs with suppliers, who have no say in a verdict."""
    priced = [product for product in products if product.price]
    sites = load_suppliers(context)
    return [
        PairQuestion(product=pair.product, site_name=pair.site_name, offer=pair.offer, match=pair.match)
        for pair in live_pairs(context, priced, sites=sites, wanted=lambda match: match.review)
    ]


def pasted_questions(context: Context, products: Sequence[Product]) -> list[PairQuestion]:
    """List the offers to choose from, on pasted pages that don't say which one is meant."""
    questions = []
    for status in pasted_statuses(context, products):
        if status.state is PastedState.TO_REVIEW and status.product and status.product.price:
            for offer in status.offers:
                questions.append(PairQuestion(product=status.product, site_name=status.site_name, offer=offer))
    return questions


def after_pasted_questions(
    context: Context, products: Sequence[Product], questions: Iterable[PairQuestion]
) -> list[PairQuestion]:
    """Put the questions that pasted URLs raise before these, with each pair once."""
    by_pair: dict[Pair, PairQuestion] = {}
    for question in [*pasted_questions(context, products), *questions]:
        by_pair[question.pair] = question  # it keeps its first place, and takes the matcher's score and verdicts
    return list(by_pair.values())


def most_useful_first(questions: Iterable[PairQuestion], answered_skus: Container[str]) -> list[PairQuestion]:
    return in_review_order(questions, _stakes_of, answered_skus=answered_skus)


def by_product(questions: Iterable[PairQuestion]) -> dict[str, list[PairQuestion]]:
    """Group the questions by SKU. Each product stands where its first question stood."""
    groups = defaultdict(list)
    for question in questions:
        groups[question.product.sku].append(question)
    return dict(groups)


def _rival_questions(context: Context, products: Sequence[Product]) -> list[PairQuestion]:
    pairs = most_valuable_pairs(context, products, lambda match: match.review)
    if not pairs:
        return []
    rivals = read_rivals(context, [pair.product for pair in pairs])
    questions = []
    for pair in pairs:
        quote = _quote_of(pair, rivals)
        if quote:
            questions.append(_question_with_effect(context, pair.product, quote, rivals=rivals))
    return questions


def _text_matches_that_set_a_price(context: Context, products: Sequence[Product]) -> list[PairQuestion]:
    pairs = most_valuable_pairs(context, products, _is_sure_by_text)
    concerned = {pair.product.sku: pair.product for pair in pairs}
    rivals = read_rivals(context, concerned.values())
    return _questions_about_best_prices(context, concerned.values(), rivals)


def _questions_about_best_prices(context: Context, products: Iterable[Product], rivals: Rivals) -> list[PairQuestion]:
    questions = []
    for product in products:
        quotes = rivals.quotes.get(product.sku, ())
        if not any(_is_sure_by_text(quote.match) for quote in quotes):
            continue
        currency = context.settings.shop.currency
        shipping = context.settings.compared_shipping
        best = judge(product, quotes, currency, context.today, our_shipping=shipping).best
        if best and _is_sure_by_text(best.match):
            questions.append(_question_with_effect(context, product, best, rivals=rivals))
    return questions


def belongs_in(name: QuestionList, match: Match) -> bool:
    """Tell whether a match is of the kind that this list asks about."""
    return match.review if name is QuestionList.WAITING else _is_sure_by_text(match)


def _is_sure_by_text(match: Match) -> bool:
    return match.kind is MatchKind.IDENTICAL and match.method.rests_on_text and not match.review


def _quote_of(pair: DoubtfulPair, rivals: Rivals) -> Quote | None:
    for quote in rivals.quotes[pair.product.sku]:
        if quote.match.site == pair.match.site and quote.match.offer_id == pair.match.offer_id:
            return None if quote.is_equivalent else quote  # an editor has already said what that one is
    return None


def _question_with_effect(context: Context, product: Product, quote: Quote, *, rivals: Rivals) -> PairQuestion:
    rival = rivals.by_site[quote.offer.site]
    return question_about(context, product, quote, quotes=rivals.quotes[product.sku], rival=rival)


def question_about(
    context: Context, product: Product, quote: Quote, *, quotes: Sequence[Quote], rival: Rival
) -> PairQuestion:
    """Ask about one of a product's quotes, and say what each answer would do."""
    effect = effect_of_answer(product, quote, quotes=quotes, rival=rival, today=context.today)
    return PairQuestion(
        product=replace(product, description=None, shop_row=None),  # a kept list stays small
        site_name=quote.site_name,
        offer=replace(quote.offer, spells=()),
        match=quote.match,
        verdict=effect.now,
        verdict_after_yes=effect.after_yes,
        verdict_after_no=effect.after_no,
    )


def _stakes_of(question: PairQuestion) -> AnswerStakes:
    return AnswerStakes(
        sku=question.product.sku,
        chance=question.match.score if question.match else _EVEN_ODDS,
        money=sales_at_stake(question.product),
        yes_turns_verdict=question.yes_turns_verdict,
        no_turns_verdict=question.no_turns_verdict,
    )
