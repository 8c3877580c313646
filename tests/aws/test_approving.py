"""From the morning's email to a price that is approved, applied and undone, with each function under its role."""

import re

import pytest
from lxml import html

from pricedawn.jobs.pricing.ledger import list_batches
from pricedawn.model.access import Role
from pricedawn.store.file_names import TODO_LIST
from tests.support import web
from tests.support.own_shops import WooCommerce
from tests.support.web import BASE, Screen, answer, listed, screen

EDITOR = "precios@aurora.example"


@pytest.fixture
def own(town, stage, server, monkeypatch):
    """Our own shop, after a morning that suggests raising A0 and lowering A2."""
    shop = WooCommerce(server)
    shop.add("A0", 9000)
    shop.add("A2", 12000)
    stage.set_secret("SHOP_WRITE_KEY", shop.key)
    monkeypatch.setattr(web, "respond", stage.respond)
    town.open_shops(more=f'{shop.settings}[web]\nurl = "{BASE}"\neditors = ["{EDITOR}"]\n')
    town.night_and_morning()
    return shop


def link_in_last_email(stage, label):
    email = html.fromstring(stage.mail[-1].get_body(["html"]).get_content())
    return Screen(stage.context, email.xpath("//a[contains(., $label)]/@href", label=label)[0])


def test_a_suggestion_goes_from_the_email_to_the_shop_and_back(stage, own):
    link_in_last_email(stage, "Approve prices").follow("Get a link to approve").press("Email me my link", email=EDITOR)
    batch = answer(link_in_last_email(stage, "Start editing"), "approve", A2="9.990")
    stage.settle()
    assert own.writes == []

    batch.press("Apply in the shop")
    stage.settle()
    assert (own.price_of("A0"), own.price_of("A2")) == (9000, 9990)
    Screen(stage.context, batch.url).press("Undo in the shop")
    stage.settle()
    assert (own.price_of("A2"), len(own.writes)) == (12000, 2)
    assert "Undone" in Screen(stage.context, batch.url).text
    assert [stored.approved_by for stored in list_batches(stage.context)] == [EDITOR]


def test_an_answer_outlasts_the_next_morning_and_the_page_reads_only_the_answers(town, stage, own):
    answer(screen(stage.context, Role.EDITOR, "todo"), "dismiss", "A0")
    town.go_to(0, 5, days=1)
    town.night_and_morning()
    assert "1 suggestion is not listed" in town.last_email()
    stage.calls.clear()
    assert listed(screen(stage.context, Role.EDITOR, "todo")) == {"A2"}
    assert [call.operation for call in stage.calls if call.service == "dynamodb"].count("Query") == 1
    assert "BatchGetItem" not in [call.operation for call in stage.calls]


def test_the_page_fetches_the_list_only_when_it_has_changed(town, stage, own):
    def list_was_fetched():
        stage.calls.clear()
        screen(stage.context, Role.EDITOR, "todo")
        return any(call.operation == "GetObject" and call.params["Key"] == TODO_LIST for call in stage.calls)

    assert [list_was_fetched(), list_was_fetched()] == [True, False]
    town.go_to(0, 5, days=1)
    town.night_and_morning()
    assert [list_was_fetched(), list_was_fetched()] == [True, False]


def test_the_commands_work_on_the_stack(own, command, tmp_path):
    assert "2 open" in command("todo")
    batch = re.search(r"Batch: (\S+)", command("approve", "A2", "--by", "Ana"))[1]
    command("price-files", str(tmp_path / "files"), "--batch", batch)
    assert "A2,10000" in (tmp_path / "files" / f"approved-prices-{batch}.csv").read_text()
    command("withdraw", batch)
    assert re.search(r"Ana.*withdrawn", command("ledger"))
