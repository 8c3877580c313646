"""The opportunities of the last morning, for a buyer to answer."""

from werkzeug import Response

from pricedawn.jobs.morning.latest_result import latest_result
from pricedawn.web.call import PageCall

_ROWS_PER_PAGE = 25


def show(call: PageCall) -> Response:
    result = latest_result(call.context)
    if not result or not result.buying:
        return no_result(call)
    return call.page("buying.html", result=result, listed=call.paginate(result.opportunities().items, _ROWS_PER_PAGE))


def act(call: PageCall) -> Response:
    return call.notice(400, "not_found")


def no_result(call: PageCall) -> Response:
    """Answer for any buying page, when no morning has looked for opportunities."""
    title, text = call.words("buying_page.no_result"), call.words("buying_page.no_result_text")
    return call.page("notice.html", title=title, text=text, detail="")
