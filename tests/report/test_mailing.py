import socket
import ssl
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from email import message_from_bytes, policy
from types import MappingProxyType

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from pricedawn.cli.commands.report import print_summary
from pricedawn.jobs.morning.mailing import was_sent
from pricedawn.language.errors import UserError
from pricedawn.model.mail import CLAIM_FOR, MailRecord
from pricedawn.settings.parse import parse_settings
from pricedawn.store.tables.mail import MAIL
from tests.support.builders import settings_text
from tests.support.command import pricedawn_command

TO = '[report]\nto = "precios@aurora.example"\n'


def mailing(market, send):
    shop = market(more=TO)
    shop.context = replace(shop.context, send_mail=send)
    return shop


def test_the_email_goes_out_once_a_day_unless_asked_again(market):
    sent = []
    shop = mailing(market, sent.append)
    assert [shop.report().mailed, shop.report().mailed, shop.report(resend=True).mailed] == [True, False, True]
    shop.next_day()
    shop.report()
    assert len(sent) == 3


def test_a_run_that_starts_while_another_is_sending_sends_nothing(market):
    meanwhile = []
    shop = mailing(market, lambda _: meanwhile.append(shop.report().delivery))
    assert shop.report().mailed
    assert meanwhile == ["being_sent"]


def test_a_failed_send_leaves_the_files_and_can_be_retried(market):
    def fail(_):
        raise ConnectionError

    shop = mailing(market, fail)
    with pytest.raises(ConnectionError):
        shop.report()
    assert shop.file("report.html")
    assert not was_sent(shop.context, "morning:2030-03-04")
    assert mailing(market, [].append).report().mailed
    assert was_sent(shop.context, "morning:2030-03-04")


def test_the_claim_of_a_run_that_died_runs_out(market, clock):
    shop = mailing(market, [].append)
    shop.context.store.put(MAIL, [MailRecord(name="morning:2030-03-04", claimed_at=clock.now(), claim="dead")])
    assert not shop.report().mailed
    clock.sleep(CLAIM_FOR.total_seconds())
    assert shop.report().mailed


def test_resend_takes_over_from_a_run_that_was_killed(market, clock):
    shop = mailing(market, [].append)
    shop.context.store.put(MAIL, [MailRecord(name="morning:2030-03-04", claimed_at=clock.now(), claim="dead")])
    assert shop.report(resend=True).mailed


def test_marks_from_a_clock_set_ahead_block_no_mail_now_or_on_their_day(market, clock):
    shop = mailing(market, [].append)
    ahead = clock.now() + timedelta(hours=23)
    claimed = MailRecord(name="morning:2030-03-04", claimed_at=ahead, claim="dead")
    shop.context.store.put(MAIL, [claimed, MailRecord(name="morning:2030-03-05", claimed_at=ahead, sent_at=ahead)])
    assert shop.report().mailed
    shop.next_day()
    assert shop.report().mailed


class Inbox(list):
    refusals = MappingProxyType({})

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


@pytest.fixture
def smtp(cleanup):
    def start(**options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port, **options)
        server.start()
        cleanup.callback(server.stop)
        return inbox, f'{TO}[report.smtp]\nhost = "127.0.0.1"\nport = {port}\n'

    return start


@pytest.fixture
def certified(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return context


def test_the_command_mails_through_smtp(smtp, tmp_path):
    inbox, settings = smtp()
    (tmp_path / "pricedawn.toml").write_text(settings_text(more=settings))
    (tmp_path / "catalog.csv").write_text("sku,title,price\nA,Bruma,9990\n")
    said = [
        pricedawn_command("-C", tmp_path, "report", "--skip-rerank", *more).stdout for more in ([], [], ["--resend"])
    ]
    assert ["Mailed to precios@aurora.example" in text for text in said] == [True, False, True]
    assert "1 unknown" in said[0]
    assert [to for to, _ in inbox] == [["precios@aurora.example"]] * 2
    assert "No verdict: 1" in inbox[0][1].get_body(["plain"]).get_content()


def test_a_deferred_reader_alone_gets_it_later_and_is_not_said_to_have_it(smtp, market, capsys):
    inbox, settings = smtp()
    shop = market(more=settings.replace("precios@aurora.example", "a@x.example; Bé <b@x.example>; c@x.example"))
    inbox.refusals = {"b@x.example": "451 Try later", "c@x.example": "550 No such user"}
    print_summary(shop.context, shop.report())
    assert "Mailed to a@x.example.\nThe next run tries again for b@x.example." in capsys.readouterr().out
    assert shop.report().delivery == "partly_sent"
    inbox.refusals = {}
    assert [shop.report().delivery, shop.report().delivery] == ["sent", "already_sent"]
    assert [to for to, _ in inbox] == [["a@x.example"], ["b@x.example"]]


@pytest.mark.parametrize("refusals", [{"b@x.example": "421 Bye"}, {"a@x.example": "451 No", "b@x.example": "450 No"}])
def test_an_email_that_reached_nobody_fails_and_goes_to_all_next_time(smtp, market, refusals):
    inbox, settings = smtp()
    shop = market(more=settings.replace("precios@aurora.example", "a@x.example; b@x.example"))
    inbox.refusals = refusals
    with pytest.raises(UserError, match=r"not mailed.*b@x\.example: 4"):
        shop.report()
    inbox.refusals = {}
    assert shop.report().mailed
    assert [to for to, _ in inbox] == [["a@x.example", "b@x.example"]]


def test_a_report_that_finds_no_room_says_so_by_email(smtp, tmp_path):
    inbox, settings = smtp()
    (tmp_path / "pricedawn.toml").write_text(settings_text(more=settings))
    rows = "".join(f"A{number},Bruma {number},9990\n" for number in range(3000))
    (tmp_path / "catalog.csv").write_text(f"sku,title,price\n{rows}")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    program = f"{limit}; from pricedawn.cli.app import main; main()"
    command = [sys.executable, "-B", "-c", program, "-C", tmp_path, "report"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.returncode, "the disk is full" in ended.stderr) == (1, True)
    assert ["the disk is full" in message["Subject"] for _, message in inbox] == [True]


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_the_password_comes_from_a_secret_and_travels_over_tls(smtp, market, certified, monkeypatch):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"right", handled=False)

    inbox, settings = smtp(tls_context=certified, require_starttls=True, authenticator=check, auth_required=True)
    shop = market(more=f'{settings}security = "starttls"\nuser = "aurora"')
    for password, message in (("", "Put the password"), ("wrong", "refused the password")):
        monkeypatch.setenv("PRICEDAWN_SMTP_PASSWORD", password)
        with pytest.raises(UserError, match=message):
            shop.report()
    monkeypatch.setenv("PRICEDAWN_SMTP_PASSWORD", "right")
    assert shop.report().mailed
    assert len(inbox) == 1


def test_tls_from_the_start_checks_the_certificate(smtp, market, certified, monkeypatch):
    _, settings = smtp(ssl_context=certified)
    shop = market(more=f'{settings}security = "tls"')
    assert shop.report().mailed
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(UserError, match="CERTIFICATE_VERIFY_FAILED"):
        shop.report(resend=True)


def test_a_server_without_starttls_gets_nothing(smtp, market):
    inbox, settings = smtp()
    with pytest.raises(UserError, match=r"report\.html was written, but not mailed.*STARTTLS"):
        market(more=f'{settings}security = "starttls"').report()
    assert not inbox


@pytest.mark.parametrize(
    ("typed", "recipients"),
    [
        ('"a@x.example; b@x.example"', ("a@x.example", "b@x.example")),
        ('["Compras Ñuñoa <a@x.example>"]', ("Compras Ñuñoa <a@x.example>",)),
        ('""', ()),
    ],
)
def test_recipients_are_read_as_people_type_them(typed, recipients):
    assert parse_settings(settings_text(more=f"[report]\nto = {typed}").encode()).report.to == recipients


@pytest.mark.parametrize("typed", ["precios", "a@", "a b@x.example", "a@x.example\\nBcc: b", "a@x.example b@x.example"])
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(UserError, match="no email address"):
        parse_settings(settings_text(more=f'[report]\nto = ["{typed}"]').encode())
