"""The choices in a product's form, such as its sizes and colours."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pricedawn.formats.html.document import Document

MAX_GROUPS = 8
_BEFORE_FIRST_FIELD = 1500  # bytes, which hold the box around it
_LEVELS_AROUND_A_FIELD = 8
_VISIBLE_FIELDS = "select[name], textarea[name], input[name]:not([type=hidden])"


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    value: str
    label: str
    is_chosen: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ChoiceGroup:
    """A drop-down list, or a set of radio buttons or of boxes to tick."""

    name: str  # of its field, such as "group[3]"
    choices: list[Choice]
    is_required: bool


def choice_groups(document: Document, field: str) -> list[ChoiceGroup]:
    """List the groups whose fields are named `field[NUMBER]` or `field[NUMBER][]`, in the page's order."""
    first = next(document.places(f'name="{field}['.encode()), None)
    if first is None:
        return []
    tree = document.parse(max(0, first - _BEFORE_FIRST_FIELD))
    labels = {label.attrs.get("for"): label for label in tree.css("label[for]")}
    is_a_groups_name = re.compile(rf"{field}\[\d{{1,12}}\](?:\[\])?").fullmatch
    groups: dict[str, ChoiceGroup] = {}
    form_id = None
    for node in tree.css(f':is(select, input[type=radio], input[type=checkbox])[name^="{field}["]'):
        name = node.attrs.get("name") or ""
        form_id = _form_id(node) if form_id is None else form_id
        if not is_a_groups_name(name) or _form_id(node) != form_id:  # another form is another product's
            continue
        if name not in groups:
            groups[name] = ChoiceGroup(name=name, choices=[], is_required=_is_required(node))
        if node.tag == "select":
            choices = [_choice(option, label=option) for option in node.css("option")]
        else:
            choices = [_choice(node, label=labels.get(node.attrs.get("id") or "") or node.parent)]
        known_values = {choice.value for choice in groups[name].choices}
        groups[name].choices.extend(choice for choice in choices if _is_new_id(choice.value, known_values))
    return [group for group in groups.values() if group.choices][:MAX_GROUPS]


def count_combinations(groups: Iterable[ChoiceGroup]) -> int:
    """Count the ways to choose. The shop may sell only some of them."""
    return math.prod(len(group.choices) for group in groups)


def _is_new_id(value: str, known: Collection[str]) -> bool:
    return value.isascii() and value.isdigit() and len(value) <= 12 and value not in known


def _choice(node: LexborNode, *, label: LexborNode | None) -> Choice:
    attributes = node.attributes
    text = label.text(separator=" ")[:1000] if label else ""
    is_chosen = "selected" in attributes or "checked" in attributes
    return Choice(value=attributes.get("value") or "", label=" ".join(text.split()), is_chosen=is_chosen)


def _form_id(node: LexborNode) -> int:
    outer = node.parent
    while outer is not None and outer.tag != "form":
        outer = outer.parent
    return outer.mem_id if outer else 0


def _is_required(field: LexborNode) -> bool:
    """Whether the field says so, or a box around it that holds no other field."""
    name = field.attrs.get("name")
    node: LexborNode | None = field
    for _ in range(_LEVELS_AROUND_A_FIELD):
        if node is None or node.tag == "body":
            break
        if any(other.attrs.get("name") != name for other in node.css(_VISIBLE_FIELDS)):
            break
        if "required" in node.attributes or "required" in (node.attrs.get("class") or "").split():
            return True
        node = node.parent
    return False
