from contextlib import closing
from dataclasses import replace

import pytest

from pricedawn.jobs.services import Unreachable, ask
from tests.support.server import Reply, Server


@pytest.fixture
def elsewhere(server, cleanup):
    other = cleanup.enter_context(closing(Server()))
    other.fallback, server.fallback = Reply("moved here"), Reply("", 302, {"Location": other.url})
    return other


def test_a_token_does_not_follow_a_redirect_to_another_server(workspace, server, elsewhere):
    assert ask(workspace(), server.url, headers={"Authorization": "Bearer hush"}).body == b"moved here"
    assert [visit.headers["Authorization"] for visit in server.visits + elsewhere.visits] == ["Bearer hush", None]


def test_a_form_follows_no_redirect(workspace, server, elsewhere):
    assert (ask(workspace(), server.url, form={"secret": "hush"}).status, elsewhere.visits) == (302, [])


def test_only_the_named_server_may_be_private(workspace, server, elsewhere):
    context = workspace()
    crawl = context.settings.crawl.model_copy(update={"allow_private_addresses": False})
    with pytest.raises(Unreachable, match="allow_private_addresses is off"):
        ask(replace(context, settings=context.settings.model_copy(update={"crawl": crawl})), server.url)
    assert (len(server.visits), elsewhere.visits) == (1, [])


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply("x" * 11), "larger than"), (Reply("", 302, {"Location": "/"}), "too many redirects")]
)
def test_a_limit_is_named_without_the_addresses_password(workspace, server, reply, cause):
    server.fallback = reply
    with pytest.raises(Unreachable, match=cause) as raised:
        ask(workspace(), server.url.replace("://", "://aurora:hush@") + "/?key=hush", max_bytes=10)
    assert "hush" not in str(raised.value)
    assert server.visits[0].headers["Authorization"].startswith("Basic ")
