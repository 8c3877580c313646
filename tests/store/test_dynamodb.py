"""What only DynamoDB does to us: pages, unprocessed items, throttles, races and lost answers."""

import random
from dataclasses import replace

import pytest
from botocore.client import BaseClient

from pricedawn.model.offer import Alias, Description
from pricedawn.model.site import Switch
from pricedawn.store.dynamodb import DynamoStore
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import SWITCHES
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, OFFERS
from tests.support.builders import gtin, make_offer
from tests.support.clock import START
from tests.support.cloud.emulator import NAME
from tests.support.cloud.meter import item_bytes
from tests.support.cloud.stage import refusal

ALIAS_LIST = [Alias("lila", f"sku:{n:03}", "o1") for n in range(60)]


@pytest.fixture
def intercept(dynamodb, monkeypatch):
    """`how(send, params)` answers every call of one operation."""
    real = BaseClient._make_api_call

    def set_up(operation, how):
        def call(api, name, params):
            return how(lambda sent: real(api, name, sent), params) if name == operation else real(api, name, params)

        monkeypatch.setattr(BaseClient, "_make_api_call", call)

    return set_up


def test_a_partition_of_several_megabytes_comes_whole(dynamodb, intercept):
    luck, answers = random.Random(1), []
    items = [Description("lila", f"o{n:02}", luck.randbytes(100_000).hex()) for n in range(24)]
    dynamodb.put(DESCRIPTIONS, items)
    intercept("Query", lambda send, params: answers.append(send(params)) or answers[-1])
    assert list(dynamodb.query(DESCRIPTIONS, "lila")) == items
    assert len(answers) > 1
    assert sorted(dynamodb.scan(DESCRIPTIONS), key=lambda item: item.external_id) == items


def test_the_barcode_index_is_read_past_its_first_page(dynamodb, intercept):
    dynamodb.put(OFFERS, [make_offer(f"shop{n}", gtin=gtin(1)) for n in range(5)])
    intercept("Query", lambda send, params: send(params | {"Limit": 2}))
    assert sorted(dynamodb.offers_with_gtin(gtin(1))) == [(f"shop{n}", "o1") for n in range(5)]


def test_unprocessed_writes_and_deletes_are_sent_again(dynamodb, intercept):
    def ten_at_most(send, params):
        asked = params["RequestItems"][NAME]
        send({"RequestItems": {NAME: asked[:10]}})
        return {"UnprocessedItems": {NAME: asked[10:]} if asked[10:] else {}}

    intercept("BatchWriteItem", ten_at_most)
    dynamodb.put(ALIASES, ALIAS_LIST)
    assert list(dynamodb.query(ALIASES, "lila")) == ALIAS_LIST
    dynamodb.delete(ALIASES, "lila", [alias.name for alias in ALIAS_LIST[1:]])
    assert list(dynamodb.query(ALIASES, "lila")) == ALIAS_LIST[:1]


def test_writes_that_stay_unprocessed_raise_after_longer_and_longer_pauses(dynamodb, intercept):
    store = DynamoStore(NAME, sleep=(pauses := []).append)
    intercept("BatchWriteItem", lambda _, params: {"UnprocessedItems": params["RequestItems"]})
    with pytest.raises(StoreUnavailable, match="throttled"):
        store.put(ALIASES, ALIAS_LIST)
    assert store.throttles
    assert pauses == sorted(pauses)
    assert pauses[-1] > 1


def test_unprocessed_keys_are_asked_for_again(dynamodb, intercept):
    def ten_at_most(send, params):
        asked = params["RequestItems"][NAME]
        answer = send({"RequestItems": {NAME: asked | {"Keys": asked["Keys"][:10]}}})
        return answer | {"UnprocessedKeys": {NAME: {"Keys": asked["Keys"][10:]}} if asked["Keys"][10:] else {}}

    dynamodb.put(ALIASES, ALIAS_LIST)
    intercept("BatchGetItem", ten_at_most)
    assert len(dynamodb.get_many(ALIASES, "lila", [alias.name for alias in ALIAS_LIST])) == 60


def test_a_throttled_read_is_an_error_and_never_a_missing_item(dynamodb, intercept):
    def throttle(*_):
        raise refusal("ProvisionedThroughputExceededException")

    intercept("GetItem", throttle)
    with pytest.raises(StoreUnavailable, match=NAME):
        dynamodb.get(OFFERS, "lila", "o1")
    assert dynamodb.throttles == 1


def test_an_update_that_another_process_overtakes_starts_again(dynamodb):
    other, seen = DynamoStore(NAME), []

    def flip(switch):
        seen.append(switch)
        if len(seen) == 1:
            other.update(SWITCHES, CONTROL, "s", lambda _: Switch("s", True))
        return Switch("s", not (switch and switch.on))

    assert dynamodb.update(SWITCHES, CONTROL, "s", flip) == Switch("s", False)
    assert seen == [None, Switch("s", True)]


def test_an_update_whose_answer_was_lost_counts_once(dynamodb, intercept):
    dynamodb.put(SWITCHES, [Switch("s", False)])
    intercept("PutItem", lambda send, params: send(params) and send(params))  # as the client's own retry does
    dynamodb.update(SWITCHES, CONTROL, "s", lambda switch: replace(switch, on=not switch.on))
    assert dynamodb.get(SWITCHES, CONTROL, "s").on


def test_keys_longer_than_dynamodb_takes_stay_apart(dynamodb):
    aliases = [Alias("lila", f"url:{'ñ' * 900}{n}", f"o{n}") for n in range(2)]
    dynamodb.put(ALIASES, aliases)
    assert dynamodb.get_many(ALIASES, "lila", [each.name for each in aliases]) == {each.name: each for each in aliases}


def test_a_wordy_offer_costs_one_write_unit(dynamodb, intercept):
    slug, sent = "perfume-mujer-bruma-de-medianoche-eau-de-parfum-100-ml-edicion-limitada-" * 2, []
    words = {"title": slug.replace("-", " "), "url": f"https://lila.example/products/{slug}?variant=41234567890123"}
    image = f"https://cdn.lila.example/s/files/1/0123/4567/8901/products/{slug}.jpg?v={START.timestamp()}"
    intercept("BatchWriteItem", lambda send, params: sent.extend(params["RequestItems"][NAME]) or send(params))
    dynamodb.put(OFFERS, [make_offer(gtin=gtin(1), brand="Casa Bruma", sku="BR-100", image_url=image * 2, **words)])
    assert item_bytes(sent[0]["PutRequest"]["Item"]) <= 1024
