"""How a sender says that the mail server took an email for only some of its readers, or for none."""

from collections.abc import Sequence

from pricedawn.language.errors import UserError


class ReadersRefused(UserError):
    """`accepted` have the email. `deferred` may be tried again; any other reader was refused for good."""

    def __init__(self, explanation: str, *, accepted: Sequence[str], deferred: Sequence[str]) -> None:
        super().__init__(explanation)
        self.accepted = tuple(accepted)
        self.deferred = tuple(deferred)
