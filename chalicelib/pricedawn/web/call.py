"""One request, with what its link grants, and the ways to answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Generic, TypeVar
from urllib.parse import urlencode

from pricedawn.jobs.context import Context
from pricedawn.model.access import LinkGrant, Pair, Role
from pricedawn.report.wording import Wording
from pricedawn.web.forms import Form, read_form
from pricedawn.web.messages import Request, Response
from pricedawn.web.rendering import PRIVATE, page_headers, page_words, render

T = TypeVar("T")


@dataclass(frozen=True)
class Slice(Generic[T]):
    """One page of a long list."""

    items: Sequence[T]
    total: int
    number: int
    last: int


@dataclass(frozen=True)
class PageCall:
    context: Context
    request: Request
    grant: LinkGrant | None = None

    @cached_property
    def words(self) -> Wording:
        return page_words(self.context.settings)

    @cached_property
    def form(self) -> Form:
        return read_form(self.request)

    @property
    def role(self) -> Role | None:
        return self.grant.role if self.grant and self.grant.expires > self.context.clock.now() else None

    @property
    def here(self) -> str:
        return self.request.path.removeprefix("/")

    def asked(self, name: str) -> str:
        return self.request.query.get(name, "")

    @property
    def pair(self) -> Pair:
        return Pair(self.asked("site"), self.asked("offer"), self.asked("sku"))

    @property
    def day(self) -> date | None:
        try:
            return date.fromisoformat(self.asked("day"))
        except ValueError:
            return None

    def href(self, page: str, /, **query: object) -> str:
        """Every page is beside every other, so this works under any base path."""
        if self.grant and (pair := self.grant.pair):
            query |= {"site": pair.site, "offer": pair.offer_id, "sku": pair.sku}
        query.setdefault("t", self.asked("t"))
        return f"{page}?{urlencode({name: value for name, value in query.items() if value})}"

    def slice(self, items: Sequence[T], size: int) -> Slice[T]:
        last, asked = max(1, -(-len(items) // size)), self.asked("page")
        number = min(max(int(asked[:9]), 1), last) if asked.isdecimal() else 1
        return Slice(items[(number - 1) * size : number * size], len(items), number, last)

    def page(self, template: str, status: int = 200, *, problem: str | None = None, **values: object) -> Response:
        done = self.words.texts.get(f"done.{self.asked('done')}")
        shop = self.context.settings.shop.name
        html = render(template, self.words, call=self, shop=shop, done=done, problem=problem, **values)
        return Response(status=status, headers=page_headers(), body=html.encode(errors="replace"))

    def notice(self, status: int, name: str, detail: str | None = None, **values: object) -> Response:
        """A page that only says something."""
        title, text = (self.words(f"{name}.{part}", None, **values) for part in ("title", "text"))
        return self.page("notice.html", status, title=title, text=text, detail=detail)

    def redirect(self, page: str, /, **query: object) -> Response:
        """After a POST, so that reloading the page repeats nothing."""
        return Response(status=303, headers={**PRIVATE, "Location": self.href(page, **query)})
