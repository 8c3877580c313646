"""Rivals' habits, in words."""

from collections.abc import Mapping

from pricedawn.model.habits import US, Following, RivalHabits, RunningSale, SaleLength
from pricedawn.report.wording import Wording


def running_sale_sentence(site_name: str, sale: RunningSale, words: Wording) -> str:
    key = "habit.sale_is_on" if sale.announced else "habit.deep_cut_is_on"
    return words(key, site=site_name, days=words("habit.days", sale.usual_days), day=sale.day)


def habit_sentences(habits: RivalHabits, words: Wording, names: Mapping[str, str]) -> list[str]:
    """Say what the counts support of one rival, and where they support nothing. `names` are by site key."""
    if not habits.read_nightly:
        return [_pace_sentence(habits, words), words("habit.read_seldom")]
    sentences = [_pace_sentence(habits, words)]
    if habits.sales.begun or not habits.deep_cuts.begun:
        sentences.append(_length_sentence(habits.sales, words("habit.sales"), words))
    if habits.deep_cuts.begun:
        sentences.append(_length_sentence(habits.deep_cuts, words("habit.deep_cuts"), words))
    following = [following_sentence(each, words, names) for each in habits.follows]
    return sentences + (following or [words("habit.follows_nobody")])


def following_sentence(following: Following, words: Wording, names: Mapping[str, str]) -> str:
    key = "habit.follows"
    if following.leader == US:
        key = "habit.follows_us"
    elif following.follower == US:
        key = "habit.we_follow"
    return words(
        key,
        leader=names.get(following.leader),
        days=words("habit.days", following.usual_days),
        answers=words.number(following.answers),
        leads=words.number(following.leads),
        by_chance=words.number(round(following.by_chance)),
    )


def _pace_sentence(habits: RivalHabits, words: Wording) -> str:
    if habits.days_between_moves is None:
        return words("habit.few_moves")
    return words("habit.pace", habits.days_between_moves)


def _length_sentence(length: SaleLength, kind: str, words: Wording) -> str:
    if not length.begun:
        return words("habit.no_sales")
    if length.usual_days:
        finding = words("habit.last", days=words("habit.days", length.usual_days))
    elif length.half_over:
        finding = words("habit.vary", days=words("habit.days", length.half_over))
    else:
        finding = words("habit.length_unknown")
    counts = words("habit.seen", begun=words.number(length.begun), ended=words.number(length.ended))
    return f"{kind}: {finding} {counts}"
