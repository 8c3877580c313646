"""What an alert looks like, and what it must not give away."""

import csv
import io
import logging
import socket
import traceback
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from email import message_from_bytes, policy

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.webhook import WebhookFailed, post_json
from pricedawn.model.other_prices import OtherPrice, PriceKind
from pricedawn.report.email import MAX_HTML_BYTES
from tests.alerts.conftest import KEY, MAILED, SECRET_PATH, SIGNED, SLACK
from tests.support.command import pricedawn_command
from tests.support.market import make_product

HOSTILE = "<!channel> @here <@U1> <b>&\r\nBcc: x@evil.example =?utf-8?q?=0A?="


def test_the_reference_library_accepts_our_signature_and_each_attempt_is_signed_anew(watched, clock):
    clock.sleep((datetime.now(UTC) - clock.now()).total_seconds() - 3600)  # the library reads the real clock
    watched.products["A"] = replace(watched.products["A"], title="Ñandú 牛乳")
    watched.start(SIGNED)
    watched.answer(500)
    watched.move("9000", hours=0)
    watched.deliver(hours=1)
    old, new = watched.server.visits
    assert new.headers["Content-Type"] == "application/json"
    assert Webhook(KEY).verify(new.body, dict(new.headers))["type"] == "watchlist.alert"
    for body, headers in [(old.body, old.headers), (new.body + b" ", new.headers)]:
        with pytest.raises(WebhookVerificationError):
            Webhook(KEY).verify(body, dict(headers))


@pytest.mark.parametrize("form", [SLACK, SIGNED])
@pytest.mark.parametrize("show_costs", [False, True])
def test_costs_show_only_where_they_may(watched, form, show_costs):
    watched.start(MAILED, form, f"show_costs = {str(show_costs).lower()}")
    watched.move("9000")
    html = watched.mail[0].get_body(["html"]).get_content()
    for message in (watched.texts()[0], html, watched.server.visits[0].body.decode()):
        assert ("6543" in message.replace(",", "")) is show_costs
        assert ("margin " in message or '"margin"' in message) is show_costs


def test_an_alert_is_in_its_watchlists_language(watched):
    watched.start(MAILED, SLACK, 'language = "es"')
    watched.move("9000")
    assert watched.mail[0]["Subject"] == "top: Product A. lila bajó de $10.000 a $9.000"
    assert "Perdemos · nuestro precio $10.000" in watched.posts()[0]["text"]


def test_a_shops_text_pings_no_channel_and_breaks_no_header(watched):
    watched.products["A"] = replace(watched.products["A"], title=HOSTILE)
    watched.start(MAILED, SLACK, more='[pricing]\ncount = ["card"]')
    promotion = OtherPrice(kind=PriceKind.CARD, price=Decimal(8000), label=HOSTILE)
    watched.move("10000", other_prices=(promotion,), url='https://lila.example/a?b=1&c=> <!everyone>|@here"')
    text = watched.posts()[0]["text"]
    assert text.count("&lt;!channel&gt;") == 2
    assert not any(mark in text for mark in ("<", ">", "@here", "@U1"))
    assert text.endswith(" https://lila.example/a?b=1&amp;c=%3E%20%3C!everyone%3E%7C%40here%22")
    message = message_from_bytes(watched.mail[0].as_bytes(), policy=policy.default)
    assert "Bcc" not in message
    assert "\n" not in message["Subject"]
    assert "<!channel>" not in message.get_body(["html"]).get_content()


def test_a_long_alert_is_one_message_that_fits_and_the_email_has_every_line(watched):
    watched.products = {f"S{n}": make_product(f"S{n}", title=f"={n} {'long ' * 30}", tags=("top",)) for n in range(200)}
    watched.start(MAILED, SLACK)
    for sku in watched.products:
        watched.see("lila", "9000", sku)
    assert watched.check().sent == 2
    text = watched.posts()[0]["text"]
    assert len(text) < 40_000
    assert text.endswith(f"{200 - text.count('lila cut')} more changes are not shown here.")
    assert len(watched.mail[0].get_body(["html"]).as_bytes()) < MAX_HTML_BYTES
    assert "150 more changes are in the attached file." in watched.texts()[0]
    (file,) = watched.mail[0].iter_attachments()
    rows = list(csv.DictReader(io.StringIO(file.get_payload(decode=True).decode("utf-8-sig"))))
    assert (len(rows), rows[0]["title"][:2]) == (200, "'=")


def hang_up(_):
    return None


def broken_headers(request):
    request.wfile.write(b"HTTP/1.1 500 No\r\nno colon here\r\nContent-Length: 0\r\n\r\n")


@pytest.mark.parametrize("trouble", [404, 410, 307, hang_up, broken_headers, "ftp://{}", "http://[{}", "{}"])
def test_the_address_is_in_no_log_error_stored_item_or_report(watched, trouble, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    watched.start(SIGNED)
    if isinstance(trouble, int):
        watched.answer(trouble, Location=f"{SECRET_PATH}/moved")
    elif isinstance(trouble, str):
        watched.secrets["TOP_HOOK"] = trouble.format(f"127.0.0.1:{watched.server.port}{SECRET_PATH}")
    else:
        watched.server.replies[SECRET_PATH] = trouble
    (problem,) = watched.move("9000").problems
    assert any('webhook of the watchlist "top"' in line for line in watched.report().notices)
    assert watched.server.paths() in ([], [SECRET_PATH])  # no redirect was followed
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()).decode("latin-1")
    for secret in ("very-secret", "127.0.0.1", KEY):
        assert secret not in problem + caplog.text + kept


@pytest.mark.parametrize("resolved", [["10.0.0.5"], ["127.0.0.1"], ["::1"], ["192.168.1.1", "10.0.0.5"]])
def test_a_name_that_leads_to_a_private_address_is_refused_before_any_socket_opens(resolved, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("A socket was opened."))
    url = f"https://hidden.example{SECRET_PATH}"
    with pytest.raises(WebhookFailed, match="private network") as caught:
        post_json(url, b"{}", headers={}, guard=AddressGuard(resolve=lambda *_: resolved))
    assert "hidden.example" not in "".join(traceback.format_exception(caught.value))


def test_a_webhook_on_this_machine_needs_allow_private_addresses(watched):
    watched.start(SLACK)
    settings = watched.context.settings
    guarded = settings.crawl.model_copy(update={"allow_private_addresses": False})
    watched.context = replace(watched.context, settings=settings.model_copy(update={"crawl": guarded}))
    assert "allow_private_addresses" in watched.move("9000").problems[0]
    assert not watched.server.visits


@pytest.mark.parametrize(("name", "value"), [("TOP_HOOK", None), ("TOP_KEY", None), ("TOP_KEY", "whsec_not base64!")])
def test_a_missing_or_wrong_secret_is_named_and_the_alert_waits_for_it(watched, name, value):
    watched.start(SIGNED)
    right = watched.secrets[name]
    watched.secrets[name] = value
    assert f"the secret {name} " in watched.move("9000").problems[0]
    watched.secrets[name] = right
    assert watched.deliver(minutes=1).sent == 1


def test_the_command_tests_each_channel_and_says_which_fails(watched, tmp_path):
    watched.configure(f"{MAILED}\n{SIGNED}")
    done = pricedawn_command("-C", tmp_path, "test-alert", "top", env=watched.secrets)
    assert (done.returncode, watched.posts()[0]["type"]) == (0, "watchlist.test")
    (email,) = tmp_path.glob("reports/*/alerts/top-*.eml")
    assert str(email) in done.stdout
    watched.answer(403)
    done = pricedawn_command("-C", tmp_path, "test-alert", "top", env=watched.secrets)
    assert done.returncode == 1
    assert done.stderr == 'Error: The webhook of the watchlist "top" failed: it answered with the status 403.\n'
