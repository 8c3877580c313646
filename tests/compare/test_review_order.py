from pricedawn.compare.review_order import AnswerStakes, in_review_order


def order(*stakes, answered=()):
    return [pair.sku for pair in in_review_order(stakes, lambda pair: pair, answered_skus=answered)]


def test_what_turns_a_verdict_comes_first_by_its_money():
    idle = AnswerStakes(sku="idle", chance=0.5, money=900)
    small = AnswerStakes(sku="small", chance=0.7, money=1, yes_turns_verdict=True)
    large = AnswerStakes(sku="large", chance=0.7, money=50, no_turns_verdict=True)
    assert order(idle, small, large) == ["large", "small", "idle"]


def test_even_odds_on_a_product_with_no_answer_teach_the_most():
    chances = {"sure": 0.98, "answered": 0.5, "likely": 0.75, "even": 0.5}
    stakes = [AnswerStakes(sku=sku, chance=chance) for sku, chance in chances.items()]
    assert order(*stakes, answered={"answered"}) == ["even", "likely", "answered", "sure"]
