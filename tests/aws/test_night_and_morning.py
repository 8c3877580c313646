"""The jobs through the queues. The stage fails any test in which a function makes a call that its role forbids."""

import json
import re
from urllib.parse import urlsplit

from werkzeug.datastructures import Headers

from pricedawn.aws.clients import client
from pricedawn.aws.deployment import open_deployment
from pricedawn.aws.notices import notices
from pricedawn.aws.queues import read_message
from pricedawn.aws.telemetry import _logger
from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.fetch.signing import new_key
from pricedawn.jobs import pipeline
from pricedawn.jobs.buying import mercadolibre_grant
from pricedawn.jobs.buying.demand import load_demand
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.crawl.bot_keys import DIRECTORY_PATH
from pricedawn.jobs.matching import whole_market
from pricedawn.jobs.morning.latest_result import latest_result
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.morning.stored_result import load_result
from pricedawn.jobs.sites import find_site
from pricedawn.jobs.steps import PipelineStep, PlannedJob, TimeOfDay
from pricedawn.model.job import JobName, JobOutcome
from pricedawn.model.pasted import PastedUrl
from pricedawn.store.tables.web import PASTED_URLS
from tests.aws.conftest import catalog_text
from tests.support.builders import gtin
from tests.support.cloud.roles import CATALOG_BUCKET
from tests.support.cloud.stage import refusal
from tests.support.mercadolibre import SECRET, MercadoLibre
from tests.support.platforms import run_on
from tests.support.server import Reply
from tests.support.shop import product_page


def verdicts(stage):
    return [item.verdict for item in compare_catalog(stage.context, load_catalog(stage.context))]


def test_a_night_ends_in_one_report_and_one_email_and_nothing_scans(town, stage):
    town.open_shops(2)
    figures = town.night_and_morning()
    assert verdicts(stage) == ["win", "tie", "lose"]
    assert stage.bucket.read("reports/2030-03-04/report.html")
    assert [message["To"] for message in stage.mail] == ["prices@aurora.example"]
    assert figures["PagesToday"] == 6
    town.go_to(12)
    figures = stage.settle()
    assert len(stage.mail) == 1
    assert not any(figures[name] for name in ("NightWithoutPages", "ReportOverdue", "BrokenUpload"))
    assert "Scan" not in {call.operation for call in stage.calls}
    town.go_to(0, 5, days=1)
    town.night_and_morning()
    assert (len(stage.mail), len(town.price_points())) == (2, 12)


def test_the_morning_stores_its_result_and_deletes_old_reports_but_no_undo_file(town, stage):
    town.open_shops(more="keep_days = 1")
    for name in ("report.html", "report.xlsx", "undo-prices.csv"):
        stage.bucket.write(f"reports/2030-03-01/{name}", b"old")
    town.night_and_morning()
    assert stage.bucket.names("reports/2030-03-01") == ["reports/2030-03-01/undo-prices.csv"]
    assert [item.verdict for item in latest_result(stage.context).comparisons().items] == ["win", "tie", "lose"]
    assert load_result(stage.context, load_catalog(stage.context))


def test_nothing_is_fetched_outside_the_window_of_the_merchants_time_zone(town, stage):
    shop = town.open_shops(shop='timezone = "America/Santiago"')  # 01:00 UTC is 22:00 there
    stage.settle()
    assert not shop.visits
    town.go_to(3)
    stage.settle()
    assert len(shop.paths("/p/")) == 3


def test_a_site_is_added_with_no_deploy(town, stage):
    town.open_shops()
    stage.settle()
    town.open_shops()
    stage.settle()
    assert [len(shop.paths("/p/")) for shop in town.shops] == [3, 3]


def test_broken_uploads_are_reported_and_the_last_good_ones_stay_in_use(town, stage):
    town.open_shops()
    stage.settle()
    stage.bucket.write("pricedawn.toml", b"[shop\n")
    stage.bucket.write("catalog.csv", b"nothing,useful\n")
    assert town.night_and_morning()["BrokenUpload"]
    assert verdicts(stage) == ["win", "tie", "lose"]
    assert "The latest settings can't be used" in town.last_email()
    assert "catalog.csv" in town.last_email()


def test_a_stack_with_no_settings_raises_the_alarm(stage):
    assert stage.dispatch() == {"BrokenUpload": 1}


def test_a_night_with_no_pages_raises_its_alarm_once_the_window_has_closed(town, stage):
    town.open_shops().replies["/robots.txt"] = Reply(status=500)
    assert not stage.settle()["NightWithoutPages"]
    town.go_to(0, 5, days=1)
    assert town.night_and_morning()["NightWithoutPages"]


def test_mail_that_ses_refuses_raises_an_alarm_and_is_later_sent_once(town, stage):
    def refuse_mail(call):
        if call.operation == "SendEmail":
            raise refusal("MessageRejected")

    town.open_shops()
    stage.before_call = refuse_mail
    stage.settle()
    town.go_to(8, 20)
    assert stage.settle(may_fail=True)["ReportOverdue"]
    assert "SES did not take the email" in stage.overview().problems["morning"]
    stage.before_call = lambda _: None
    town.go_to(9)
    assert not stage.settle()["ReportOverdue"]
    assert len(stage.mail) == 1


def test_a_morning_that_dies_after_mailing_does_not_mail_again(town, stage):
    def die(call):
        if stage.mail and call.operation == "PutItem" and call.params["Item"]["pk"]["S"].startswith("ticket"):
            raise refusal("InternalServerError")

    town.open_shops()
    stage.settle()
    town.go_to(7, 30)
    stage.settle(["work"])
    stage.before_call = die
    assert not stage.deliver("morning", *stage.take("morning"))
    stage.before_call = lambda _: None
    town.go_to(8)
    stage.settle()
    assert stage.overview().report_made
    assert len(stage.mail) == 1


def test_a_site_that_cannot_be_matched_holds_up_no_other_and_is_named(town, stage, monkeypatch):
    def load(context, site, real=whole_market.load_site_inputs, **rest):
        return 1 / 0 if site.name == "shop1" else real(context, site, **rest)

    monkeypatch.setattr(whole_market, "load_site_inputs", load)
    town.open_shops(2)
    stage.settle(may_fail=True)
    town.go_to(7, 46)
    stage.settle(may_fail=True)
    assert verdicts(stage) == ["win", "tie", "lose"]
    assert list(stage.overview().problems) == ["match"]
    assert re.search(r"[Mm]atch[^.]*shop1|shop1[^.]*match", town.last_email())


def test_the_market_is_matched_in_one_job(town, stage):
    sent = []
    stage.after_call = lambda call: call.operation == "SendMessage" and sent.append(call.params["MessageBody"])
    town.open_shops(2)
    stage.settle()
    jobs = [JobName.of(read_message(body).ticket).step for body in sent]
    assert [job for job in jobs if "match" in job] == ["match"]


def test_a_new_step_is_one_entry_and_runs_once_for_its_stamp(town, stage, monkeypatch):
    runs = []

    def run(job):
        runs.append(len(job.catalog().products))
        return JobOutcome()

    step = PipelineStep(name="new", when=TimeOfDay.MORNING, plan=lambda _: [PlannedJob("once")], run=run)
    monkeypatch.setattr(pipeline, "STEPS", (*pipeline.STEPS[:-1], step, pipeline.STEPS[-1]))
    town.open_shops()
    stage.settle()
    assert runs == [3]


def test_the_stacks_notices_are_in_the_shops_language(town, stage):
    town.open_shops(shop='language = "es"')
    stage.dispatch()
    stage.throttle.stop()
    stage.bucket.delete("pricedawn.toml")
    stopped, broken = notices(open_deployment(stage.stack, stage.clock))
    assert "detuvo el rastreo" in stopped
    assert broken.endswith("pricedawn.toml: el archivo no existe.")


def test_a_pasted_url_is_linked_before_matching(town, stage):
    shop = town.open_shops(pages=0)
    shop.publish({"/p/0": product_page("X", title="Nothing like our title")})
    key = find_site(stage.context, "shop0").key
    stage.store.put(PASTED_URLS, [PastedUrl(site=key, url=f"{shop.url}/p/0", sku="A0", pasted_at=stage.clock.now())])
    stage.settle()
    assert verdicts(stage)[0] == "win"


def test_the_reranker_gets_its_key_from_secrets_manager_and_its_failure_stops_nothing(town, stage, server):
    server.fallback = Reply("{}", 400)
    stage.set_secret("GEMINI_API_KEY", "hush-gemini-key")
    stage.bucket.write("catalog.csv", b"sku,title,brand,price\nA,Casa Bruma Medianoche perfume mujer,Casa Bruma,9000\n")
    shop = town.open_shops()
    town.configure(more=f'[matching]\nthreshold = 0.999\nreranker = {{provider = "gemini", url = "{server.url}"}}\n')
    shop.publish({"/p/0": product_page("S0", title="Casa Bruma Medianoche perfume floral de mujer")})
    town.night_and_morning()
    assert {visit.headers["x-goog-api-key"] for visit in server.visits} == {"hush-gemini-key"}
    assert len(stage.mail) == 1


def test_demand_is_refreshed_with_the_secret_from_secrets_manager(town, stage, server):
    service = MercadoLibre(server)
    stage.set_secret("MERCADOLIBRE_CLIENT_SECRET", SECRET)
    town.open_shops(more=service.settings())
    app = stage.context.settings.demand.mercadolibre
    consent = mercadolibre_grant.ask_consent(stage.context, app)
    mercadolibre_grant.connect(stage.context, app, consent, f"{app.redirect_uri}?code=TG-code&state={consent.state}")
    town.go_to(0, 5, days=1)  # the access token has run out
    stage.settle()
    assert len(load_demand(stage.context).keywords) == 50
    assert service.forms[-1]["grant_type"] == "refresh_token"


def test_a_catalogue_in_another_bucket_serves_a_platforms_list_too(town, stage):
    client("s3").create_bucket(Bucket=CATALOG_BUCKET)
    client("s3").put_object(Bucket=CATALOG_BUCKET, Key="ours.csv", Body=catalog_text())
    run_on(town.open_shops(), ShopifyFront, 4)
    stage.bucket.write(
        "pricedawn.toml", town.settings().replace("catalog.csv", f"s3://{CATALOG_BUCKET}/ours.csv").encode()
    )
    town.night_and_morning()
    assert any(offer.gtin for offer in town.offers())
    assert (len(stage.mail), stage.overview().problems) == (1, {})


def test_requests_are_signed_with_a_key_whose_directory_the_web_function_serves(town, stage):
    stage.set_secret("PRICEDAWN_BOT_KEY", new_key())
    shop = town.open_shops()
    signed = town.settings().replace("[crawl]", 'signing_secret = "PRICEDAWN_BOT_KEY"\n[crawl]')
    stage.bucket.write("pricedawn.toml", signed.encode())
    stage.settle()
    assert all(visit.headers["Signature"] for visit in shop.visits)
    assert stage.request(DIRECTORY_PATH, headers={"host": "api.aurora.example"})["statusCode"] == 200


def test_only_the_bots_page_opens_without_a_link_and_a_large_report_comes_from_s3(town, stage):
    town.open_shops()
    town.night_and_morning()
    link = urlsplit(re.search(r"http\S+/report\?\S+", town.last_email())[0])
    assert stage.request("/bot")["statusCode"] == 200
    assert stage.request("/report")["statusCode"] in (401, 403)
    assert stage.request(link.path, link.query)["statusCode"] == 200
    stage.bucket.write("reports/2030-03-04/report.html", b"<p>" * 2_500_000)
    answer = stage.request(link.path, f"{link.query}&listed=1")
    assert answer["statusCode"] == 303
    assert "reports/2030-03-04/report.html?" in Headers(answer["headers"])["Location"]


def test_a_secret_reaches_neither_the_log_nor_a_ticket(town, stage, monkeypatch):
    def leak(context, *_):
        raise RuntimeError(f"bad key {context.secrets.get('GEMINI_API_KEY')}")

    lines, handler = [], _logger().registered_handler
    monkeypatch.setattr(handler, "emit", lambda record: lines.append(handler.format(record)))
    monkeypatch.setattr(whole_market, "our_items", leak)
    stage.set_secret("GEMINI_API_KEY", "hush/gemini+key")
    town.open_shops()
    stage.settle(may_fail=True)
    for told in ("".join(lines), json.dumps(stage.overview().problems)):
        assert "bad key [secret]" in told
        assert "hush" not in told


def test_a_price_list_gives_opportunities_and_the_buyers_get_one_email_a_week(town, stage, command):
    stage.bucket.write("andes.csv", f"sku,title,gtin,price\nW3,Producto S3,{gtin(3)},4000\n".encode())
    supplier = 'andes = {price_list = "andes.csv", prices_include_vat = false}'
    buyers = '[opportunities]\nto = "buying@aurora.example"\nprice_list_max_age_days = 3650\n'
    town.open_shops(pages=4, sites=supplier, more=buyers)
    town.night_and_morning()
    assert json.loads(command("export", "opportunities", "--format", "jsonl"))["cost"] == "4000"
    town.go_to(0, 5, days=1)
    town.night_and_morning()
    assert [message["To"].partition("@")[0] for message in stage.mail] == ["prices", "buying", "prices"]
