"""Versions of a product that each show their price, of which one is chosen."""

from pricedawn.extract.names import words_of
from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.elements import Element, Mark
from pricedawn.extract.visible.screen import Screen

_LEVELS_IN_OPTION = 4  # of elements, from an amount up to its option
_CHECKED = "input[type=radio][checked]"
_PENALTY = 1.2  # too little to settle a doubt: what is chosen may be a pack or a subscription
_PENALTY_WHEN_HEADING_AGREES = 4.0


def penalties_of_unchosen(screen: Screen, amounts: list[Amount], *, payable: list[Amount]) -> dict[int, float]:
    """Return the points that each option beside the chosen one loses, by where its amount starts."""
    penalties: dict[int, float] = {}
    if len(amounts) < 2:
        return penalties
    checked = _checked_options(screen)
    for amount in payable:
        for option in screen.own_lineage(amount.element)[:_LEVELS_IN_OPTION]:
            if not option.marks & Mark.CHOSEN.value and option.node.mem_id not in checked:
                continue
            penalty = _PENALTY
            if _is_named_in_heading(screen, option, amount):
                penalty = _PENALTY_WHEN_HEADING_AGREES
            for other in amounts:
                if other.price.amount != amount.price.amount and _is_in_sibling(other, option):
                    penalties[other.start] = penalty
    return penalties


def _checked_options(screen: Screen) -> set[int]:
    """Return the ids of the nodes that hold a checked radio button, or are the label that follows one."""
    buttons = screen.tree.css(_CHECKED)
    if not buttons:
        return set()
    nodes = [button.parent for button in buttons] + list(screen.tree.css(f"{_CHECKED} + label"))
    return {node.mem_id for node in nodes if node is not None}


def _is_in_sibling(amount: Amount, option: Element) -> bool:
    for element in amount.element.lineage(_LEVELS_IN_OPTION):
        if element is not option and element.parent is option.parent and element.node.tag == option.node.tag:
            return True
    return False


def _is_named_in_heading(screen: Screen, option: Element, amount: Amount) -> bool:
    """Whether the heading has all the words of the option's name, such as "8 TB"."""
    if screen.top is None:
        return False
    name = words_of(option.node.text(separator=" ")) - words_of(screen.text[amount.start : amount.end])
    return bool(name) and name <= words_of(screen.lines[screen.top])
