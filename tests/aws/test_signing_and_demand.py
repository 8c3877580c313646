"""What the deploy sets up, and what each function may read, through the real handlers under their roles."""

import base64
import json
from dataclasses import replace

import pytest

from infrastructure.release.signing_key import set_up_signing
from pricedawn.aws.bucket import Bucket
from pricedawn.aws.clients import client
from pricedawn.jobs import pipeline, user_files
from pricedawn.jobs.buying.mercadolibre_grant import ask_consent, connect
from pricedawn.jobs.crawl.bot_keys import DIRECTORY_PATH
from pricedawn.language.errors import UserError
from pricedawn.model.job import JobOutcome
from tests.support.mercadolibre import SECRET, MercadoLibre


def published_key(stage):
    answer = stage.request(DIRECTORY_PATH, headers={"host": "api.aurora.example"})
    return json.loads(base64.b64decode(answer["body"]))["keys"][0]["kid"]


def test_a_deployed_stage_signs_with_one_lasting_key_that_its_web_side_serves(town, stage):
    shop = town.open_shops()
    assert stage.stack.web_url + DIRECTORY_PATH in set_up_signing(stage.stack, stage.context.settings.bot)
    key_id = published_key(stage)
    set_up_signing(stage.stack, stage.context.settings.bot)
    stage.settle()
    assert {visit.headers["Signature-Agent"] for visit in shop.visits} == {f'"{stage.stack.web_url}"'}
    assert all(key_id in visit.headers["Signature-Input"] for visit in shop.visits)


def test_signing_can_be_turned_off(town, stage):
    shop = town.open_shops()
    set_up_signing(stage.stack, stage.context.settings.bot)
    stage.bucket.write("pricedawn.toml", town.settings().replace("[crawl]", "sign = false\n[crawl]").encode())
    stage.settle()
    assert {visit.headers.get("Signature") for visit in shop.visits} == {None}
    assert stage.request(DIRECTORY_PATH)["statusCode"] == 404


def test_an_oversized_file_in_s3_is_refused_unread(town, stage, monkeypatch):
    town.open_shops()
    context = stage.context
    client("s3").put_object(Bucket=stage.bucket.name, Key="big.csv", Body=b"x" * 11)
    monkeypatch.setattr(user_files, "MAX_BYTES", 10)
    monkeypatch.setattr(Bucket, "read", lambda *_: pytest.fail("it was read"))
    for address in ("big.csv", stage.bucket.locate("big.csv")):
        with pytest.raises(UserError, match="larger than"):
            user_files.read_user_file(context, address)


def test_the_morning_needs_no_secret_of_mercadolibre_when_the_demand_step_got_nothing(town, stage, server, monkeypatch):
    service = MercadoLibre(server)
    stage.set_secret("MERCADOLIBRE_CLIENT_SECRET", SECRET)
    town.open_shops(more=service.settings())
    app = stage.context.settings.demand.mercadolibre
    consent = ask_consent(stage.context, app)
    connect(stage.context, app, consent, f"{app.redirect_uri}?code=TG-code&state={consent.state}")
    idle_step = replace(pipeline.step_named("demand"), run=lambda _: JobOutcome())
    monkeypatch.setattr(
        pipeline, "STEPS", tuple(idle_step if step.name == "demand" else step for step in pipeline.STEPS)
    )
    town.go_to(0, 5, days=1)  # the access token has run out
    town.night_and_morning()
    assert (len(stage.mail), len(service.forms)) == (1, 1)
    assert "Not read yet" in stage.bucket.read(f"reports/{stage.context.today}/report.html").decode()
