"""Ask for a page without the session ids and tracking marks that its address may have."""

from dataclasses import replace

from pricedawn.fetch.client import Client
from pricedawn.fetch.transport import Response
from pricedawn.text.address_marks import without_marks

_MOVED_FOR_GOOD = 301


def get_page(client: Client, url: str, headers: dict[str, str]) -> Response:
    """Ask for one address of a page.

    One that was stored with marks is not asked for: it counts as moved to the clean address, where its offers follow.
    A shop that answers only once it has added a session id is followed there, and the id is then forgotten.
    """
    clean = without_marks(url)
    if clean != url:
        moved = {"Location": clean}
        return Response(
            url=url, status=_MOVED_FOR_GOOD, headers=moved, body=b"", file=None, whole=True, seconds=0, public=False
        )
    response = client.get(url, headers)
    if not response.is_redirect:
        return response
    target = response.target()
    if target != url and without_marks(target) == url:
        return replace(client.get(target, headers), url=url)
    return response
