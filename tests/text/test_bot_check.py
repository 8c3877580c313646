import pytest

from pricedawn.text.bot_check import is_bot_check
from tests.support.pages import page, product


@pytest.mark.parametrize(
    "html",
    [
        page(title="Just a moment..."),
        page(title="Robot or human?"),
        page(body="<script>window._cf_chl_opt={}</script>"),
        page(body='<div id="px-captcha"></div>'),
    ],
)
def test_a_challenge_is_recognised(html):
    assert is_bot_check(html.encode())


@pytest.mark.parametrize(
    "html",
    [
        page(title="Robot vacuum | Faro"),
        page(product(name="Access Denied"), title="Access Denied"),
        page(product(), '<div id="px-captcha"></div>'),
        page(body='<div class="g-recaptcha"></div><script src="/cdn-cgi/challenge-platform/main.js"></script>'),
        page(body="<p>Our story</p>" * 5000 + "<script>window._cf_chl_opt={}</script>"),
        '{"products":[{"title":"Just a moment"}]}',
        "",
    ],
)
def test_an_ordinary_page_is_never_one(html):
    assert not is_bot_check(html.encode())
