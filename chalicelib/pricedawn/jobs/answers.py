"""Store people's answers to the rows of a list."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from pricedawn.jobs.history.trails import STORE_THREADS
from pricedawn.model.answer import Answer, AnswerGroup
from pricedawn.store.protocol import Store
from pricedawn.store.tables.ledger import ANSWER_GROUPS

_GROUPS = 128  # part of the stored format. A group stays under DynamoDB's limit with 100,000 answers in the list

AnswerChange = Callable[[str, Answer | None], Answer | None]
"""Given a row's key and its stored answer, it gives the answer to store, or None for no answer."""


@dataclass(frozen=True)
class StoredAnswers:
    store: Store
    list_name: str

    def read(self) -> dict[str, Answer]:
        """Give every answer, by its row."""
        groups = self.store.query(ANSWER_GROUPS, self.list_name)
        return {answer.row: answer for group in groups for answer in group.answers}

    def change(self, rows: Iterable[str], change: AnswerChange) -> dict[str, Answer]:
        """Change each row's answer atomically, and give those that the rows have afterwards."""
        by_group = defaultdict(set)
        for row in rows:
            by_group[zlib.crc32(row.encode()) % _GROUPS].add(row)

        def change_group(number: int) -> list[Answer]:
            members = by_group[number]
            changed = partial(self._changed, number=number, rows=members, change=change)
            group = self.store.update(ANSWER_GROUPS, self.list_name, str(number), changed)
            return [answer for answer in group.answers if answer.row in members]

        with ThreadPoolExecutor(STORE_THREADS) as pool:  # on DynamoDB, each group is a read and a write
            return {answer.row: answer for answers in pool.map(change_group, sorted(by_group)) for answer in answers}

    def _changed(self, group: AnswerGroup | None, *, number: int, rows: set[str], change: AnswerChange) -> AnswerGroup:
        answers = {answer.row: answer for answer in group.answers} if group else {}
        for row in sorted(rows):
            answer = change(row, answers.pop(row, None))
            if answer:
                answers[row] = answer
        return AnswerGroup(list_name=self.list_name, number=number, answers=tuple(answers.values()))
