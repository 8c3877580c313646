"""Errors that are meant for a person."""

from pricedawn.language.problem import Problem


class UserError(Exception):
    """Something that the user can put right. It names the file, the place and the cause.

    Give it a `Problem` if it can reach a report, an email or a web page. Plain English is for what only an operator
    sees, such as a mistake in a command's arguments.
    """

    def __init__(self, problem: Problem | str) -> None:
        super().__init__(problem)
        self.problem = problem
