"""One request, with what its link grants, and the ways to answer it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from email.utils import parseaddr
from functools import cached_property
from typing import Generic, TypeVar
from urllib.parse import urlencode

from werkzeug import Request, Response

from pricedawn.jobs.context import Context
from pricedawn.model.access import BUYERS, LinkGrant, Pair, Role
from pricedawn.report.message import Attachment
from pricedawn.report.wording import Wording
from pricedawn.settings.watch import Watchlist
from pricedawn.web.headers import PRIVATE_HEADERS, page_headers
from pricedawn.web.rendering import page_words, render

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Hosting:
    """What differs between the runtimes."""

    body_limit: int  # the most bytes of an upload, and of a report that is served with our links in it
    # Given a kept file's name and headers, it gives an address to redirect to if the file is too large for a reply.
    link_if_too_large: Callable[[str, Mapping[str, str]], str | None] | None = None

    @property
    def body_limit_in_mb(self) -> int:
        return self.body_limit // 1_000_000


@dataclass(frozen=True)
class UploadedFile:
    name: str
    content: bytes


@dataclass(frozen=True, kw_only=True)
class Pagination(Generic[T]):
    """One page of a long list."""

    items: Sequence[T]
    total: int  # the items of the whole list
    number: int  # from 1
    last: int  # the last page's number


@dataclass(frozen=True, repr=False)  # the request's address holds the token
class PageCall:
    context: Context
    request: Request
    hosting: Hosting
    grant: LinkGrant | None = None
    watchlist: Watchlist | None = None  # the one that the link is limited to

    @cached_property
    def words(self) -> Wording:
        return page_words(self.context.settings, self.watchlist.language if self.watchlist else None)

    @property
    def role(self) -> Role | None:
        """The link's role, or None if there is no link or it has expired."""
        if self.grant and self.grant.expires > self.context.clock.now():
            return self.grant.role
        return None

    @property
    def report_folder(self) -> str | None:
        """The folder of the reports that this link opens. None for the main ones."""
        return self.watchlist.folder if self.watchlist else None

    @property
    def opens_period(self) -> bool:
        """The history's verdicts are against all the rivals, so it is closed to a watchlist that has only some."""
        return not (self.watchlist and self.watchlist.site)

    @property
    def here(self) -> str:
        """This page's name, as `href` takes it."""
        return self.request.path.removeprefix("/")

    @property
    def editor(self) -> str | None:
        """The address to which this link was mailed. A printed link has none."""
        if not self.grant or not self.grant.editor:
            return None
        _, mailbox = parseaddr(self.grant.editor)
        return mailbox

    @property
    def buyer(self) -> str | None:
        """The address in whose name this link answers on the buying pages: a buyer's, or else an editor's."""
        if self.grant and self.grant.buyer:
            return parseaddr(self.grant.buyer)[1]
        return self.editor

    @property
    def may_buy(self) -> bool:
        return self.role in BUYERS

    def query(self, name: str) -> str:
        """Give a value of the query string, or "" if it is missing."""
        return self.request.args.get(name, "")

    def field(self, name: str) -> str:
        """Give a field of the submitted form, or "" if it is missing."""
        return self.request.form.get(name, "")

    def uploaded_file(self) -> UploadedFile | None:
        """Read the form's file. A form that was cut short has none: half a catalogue must not pass for a whole one."""
        file = self.request.files.get("file")
        if not file or not file.filename:
            return None
        return UploadedFile(file.filename, file.read())

    @property
    def pair(self) -> Pair:
        return Pair(self.query("site"), self.query("offer"), self.query("sku"))

    @property
    def day(self) -> date | None:
        return self.request.args.get("day", type=date.fromisoformat)

    def href(self, page: str, /, **query: object) -> str:
        """Give a page's address with this link's token. It is relative, so that it works under any base path."""
        if self.grant and self.grant.pair:
            pair = self.grant.pair
            query |= {"site": pair.site, "offer": pair.offer_id, "sku": pair.sku}
        query.setdefault("t", self.query("t"))
        filled = {name: value for name, value in query.items() if value}
        return f"{page}?{urlencode(filled)}"

    def paginate(self, items: Sequence[T], size: int) -> Pagination[T]:
        """Give the page of the list that the address asks for, or the nearest one that exists."""
        last = max(1, math.ceil(len(items) / size))
        asked = self.request.args.get("page", 1, type=int)
        number = min(max(asked, 1), last)
        start = (number - 1) * size
        return Pagination(items=items[start : start + size], total=len(items), number=number, last=last)

    def page(self, template: str, status: int = 200, *, problem: str | None = None, **values: object) -> Response:
        """Answer with a template. At its top go `problem`, and the text that `done` in the address names."""
        done = self.words.texts.get(f"done.{self.query('done')}")
        shop = self.context.settings.shop.name
        html = render(template, self.words, call=self, shop=shop, done=done, problem=problem, **values)
        return Response(html.encode(errors="replace"), status, page_headers())

    def notice(self, status: int, name: str, *, detail: str | None = None, **values: object) -> Response:
        """Answer with a page that only has the title and the text of one section of the word files."""
        title = self.words(f"{name}.title", None, **values)
        text = self.words(f"{name}.text", None, **values)
        return self.page("notice.html", status, title=title, text=text, detail=detail)

    def redirect(self, page: str, /, **query: object) -> Response:
        """Send the browser to a page. After a POST, this keeps a reload from repeating it."""
        return _redirect_to(self.href(page, **query))

    def download(self, file: Attachment) -> Response:
        """Answer with a file to save. Its name must be plain ASCII."""
        headers = {"Content-Type": file.media_type, "Content-Disposition": f'attachment; filename="{file.name}"'}
        return Response(file.content, headers=PRIVATE_HEADERS | headers)

    def send_file(self, name: str, headers: Mapping[str, str]) -> Response:
        """Answer with a kept file, or with a redirect to it if the runtime can't carry it."""
        if self.hosting.link_if_too_large:
            link = self.hosting.link_if_too_large(name, headers)
            if link:
                return _redirect_to(link)
        content = self.context.files.read(name)
        if content is None:
            return self.notice(404, "no_report")
        return Response(content, headers=headers)


def _redirect_to(address: str) -> Response:
    return Response(status=303, headers={**PRIVATE_HEADERS, "Location": address})
