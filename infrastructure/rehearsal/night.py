"""Deploy the real package to an emulator on loopback, run a night and a morning, and check what came of them."""

import argparse
import base64
import json
import os
import re
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from difflib import unified_diff
from email import message_from_bytes, policy
from pathlib import Path

from infrastructure.rehearsal.emulator import emulator, wait_until
from infrastructure.rehearsal.merchant import BUYER, HAIR_BUYER, RECIPIENT, WATCHER, Merchant
from infrastructure.rehearsal.receiver import open_receiver
from infrastructure.rehearsal.stage import Stage
from infrastructure.release import cloudformation, deploy
from infrastructure.release.package import LAMBDA_PYTHON, lambda_interpreter, package
from infrastructure.release.program import run, step
from infrastructure.release.template import ROOT
from pricedawn.aws.clients import client
from pricedawn.aws.deployment import open_deployment
from pricedawn.aws.stack import find_stack
from pricedawn.demo.story import DemoClock, open_market
from pricedawn.language.errors import UserError
from pricedawn.model.status import SiteState

STAGE = "rehearsal"
_VERDICT = ("sku", "our_price", "best_price", "best_site", "rivals", "verdict", "reason", "suggested_price")
_OPPORTUNITY = ("kind", "gtin", "title", "supplier", "cost", "market_price", "margin", "demand")
_PRICE = ("site", "date", "price", "currency", "availability")
_GOING_ON = (SiteState.WAITING, SiteState.UNFINISHED)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/rehearse", description=__doc__)
    parser.add_argument("--package", metavar="OUT", type=Path, help="use what scripts/package left there")
    asked = parser.parse_args()
    built, (python, interpreter) = asked.package, _python()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if not built:
            built = scratch / "package"
            package(built, python)
        shops_clock = DemoClock()
        try:
            with emulator(interpreter, scratch) as address, open_market(shops_clock) as shops:
                _rehearse(address, shops, shops_clock, built=built, scratch=scratch)
        finally:
            if (scratch / "emulator.log").exists():
                step(f"The emulator's log: {shutil.copy(scratch / 'emulator.log', ROOT / 'build')}")
    print("The rehearsal passed.")


def _python() -> tuple[str, str]:
    """The emulator runs functions under its own Python, so the zip must be built for that one."""
    for version in (LAMBDA_PYTHON, f"{sys.version_info.major}.{sys.version_info.minor}"):
        interpreter = lambda_interpreter(version)
        if interpreter:
            return version, interpreter
        step(f"No Python {version} for x86-64 Linux is here.")
    raise UserError("The rehearsal runs Lambda's own zip, so it needs Linux on x86-64.")


def _rehearse(address: str, shops: dict[str, str], shops_clock: DemoClock, *, built: Path, scratch: Path) -> None:
    began, laptop, cloud = datetime.now(UTC), Merchant(scratch / "laptop"), Merchant(scratch / "cloud", STAGE)
    step("Running the night on the local runtime, to compare with")
    with open_market(DemoClock()) as same_shops:
        laptop.move_in(same_shops, began, delay=0)
        laptop.run("run")
    cloud.move_in(shops, began, delay=2)
    for mailbox in (RECIPIENT, BUYER, HAIR_BUYER):
        client("sesv2").create_email_identity(EmailIdentity=mailbox)
    arguments = [STAGE, "-C", str(cloud.folder), "--package", str(built)]
    deploy.main(arguments)
    stage = Stage(find_stack(STAGE), address)
    _night(stage, arguments)
    _morning(stage, cloud)
    probed = cloud.records("probe", next(iter(shops)), "--json")[0]
    _check("a fetcher probes a shop", probed["outcome"] == "ok")
    verdicts = laptop.export("comparison", *_VERDICT)
    _check_same("the verdicts equal the local runtime's", cloud.export("comparison", *_VERDICT), verdicts)
    _check("they hold wins and losses", all(f'"{verdict}"' in "".join(verdicts) for verdict in ("win", "lose")))
    _check_same("every price was kept, once", cloud.export("prices", *_PRICE), laptop.export("prices", *_PRICE))
    _api(stage, cloud, verdicts)
    opportunities = laptop.export("opportunities", *_OPPORTUNITY)
    _check_same(
        "the opportunities equal the local runtime's", cloud.export("opportunities", *_OPPORTUNITY), opportunities
    )
    cloud.run("copy", "from-aws")  # and back at once, since the laptop's export matches anew
    _check("copying back writes no item", "Items written: 0." in cloud.run("copy", "to-aws"))
    _check(
        "a copy to a laptop gives the same verdicts", Merchant(cloud.folder).export("comparison", *_VERDICT) == verdicts
    )
    _alert(stage, cloud, shops_clock, rival=next(iter(shops)))
    _check("there are no dead letters", cloud.records("fleet", "status", "--json")[0]["messages"]["dead_letters"] == 0)
    _rise_again(stage, cloud, arguments, cloud.export("comparison", *_VERDICT))


def _night(stage: Stage, deploy_arguments: list[str]) -> None:
    stage.dispatch_until("the crawl is under way", lambda: any(site.due for site in stage.sites()))
    stage.set_concurrency(0)
    wait_until("the fetchers stop by themselves", lambda: not stage.fleet().shards, seconds=120)
    at_stop = [site.requests for site in stage.sites()]
    _check("a concurrency of 0 stopped the crawl midway", any(0 < site.read < site.due for site in stage.sites()))
    deploy.main([*deploy_arguments, "--log-days", "14"])
    _check("a redeploy left it stopped", stage.dispatch()["ShardsInFlight"] == 0 and stage.fleet().stopped)
    _check("nothing was fetched meanwhile", [site.requests for site in stage.sites()] == at_stop)
    stage.set_concurrency(1)

    def is_over() -> bool:
        return not stage.fleet().shards and not any(site.state in _GOING_ON for site in stage.sites())

    stage.dispatch_until("the crawl is over", is_over)
    _check("raising it to 1 finished the night", not stage.fleet().stopped)


def _morning(stage: Stage, cloud: Merchant) -> None:
    cloud.move_report_to(datetime.now(UTC) + timedelta(seconds=10))
    cloud.run("upload", "settings")
    stage.dispatch_until("the report is made", lambda: stage.fleet().report_made)
    figures, context = stage.dispatch(), open_deployment(stage.stack).context
    files = {name: context.files.read(f"reports/{context.today}/{name}") for name in ("report.html", "report.xlsx")}
    _check("the report is in S3", all(files.values()))
    mailed = [message["To"] for message in stage.mail()]
    expected = [[RECIPIENT], [BUYER], [HAIR_BUYER]]
    _check("SES accepted the morning's, buyers' and watchlist's emails once each", sorted(mailed) == sorted(expected))
    email = message_from_bytes(context.files.read(f"reports/{context.today}/email.eml") or b"", policy=policy.default)
    text = " ".join(part.get_content() for part in email.walk() if part.get_content_type() == "text/plain")
    _check("it tells of the stop", "Crawling was stopped" in text)
    _check("no alarm is due", not any(figures[name] for name in ("NightWithoutPages", "ReportOverdue", "BrokenUpload")))
    _check("the bot's page is served", "AuroraBot" in stage.get(f"{stage.stack.web_url}/bot").text)
    link = re.search(r"http\S+/report\?\S+", text)
    _check("the email's link opens the report", bool(link and stage.get(link[0]).ok))


def _api(stage: Stage, cloud: Merchant, verdicts: list[str]) -> None:
    key = cloud.run("api-key", "create", "rehearsal").split()[-1]
    bearer = {"Authorization": f"Bearer {key}"}
    address = f"{stage.stack.web_url}/api/v1/comparison"
    page = stage.get(f"{address}?limit=250", bearer)
    _check("a key opens the API", page.ok)
    served = sorted(json.dumps([row[name] for name in _VERDICT]) for row in page.json()["items"])
    _check_same("its verdicts equal the local runtime's", served, verdicts)
    again = stage.get(f"{address}?limit=250", bearer | {"If-None-Match": page.headers["ETag"]})
    _check("an unchanged page is not sent again", again.status_code == 304)
    feed = stage.get(f"{address}.csv?columns=sku&key={key}")
    _check("its CSV opens with the key in the address", len(feed.text.splitlines()) == len(verdicts) + 1)
    cloud.run("api-key", "revoke", "rehearsal")
    _check("a revoked key opens nothing", stage.get(address, bearer).status_code == 401)


def _alert(stage: Stage, cloud: Merchant, shops_clock: DemoClock, *, rival: str) -> None:
    """The shops change some prices by day, and a watchlist of one rival is checked every minute."""
    key = f"whsec_{base64.b64encode(os.urandom(32)).decode()}"
    client("sesv2").create_email_identity(EmailIdentity=WATCHER)
    with open_receiver(key) as receiver:
        for name, value in {"ALERT_HOOK": receiver.url, "ALERT_KEY": key}.items():
            client("secretsmanager").create_secret(Name=stage.stack.secret_prefix + name, SecretString=value)
        shops_clock.nights_ago = 5  # they go back to that day's prices
        with cloud.watching(rival, webhook="ALERT_HOOK", webhook_key="ALERT_KEY"):
            stage.dispatch_until("an alert has come", lambda: receiver.events)
        stage.dispatch_until("the fetchers are done", lambda: not stage.fleet().shards)
    changes = receiver.events[0]["data"]["changes"]
    _check("a daytime check sent a signed alert", {change["site"] for change in changes} == {rival})
    _check("it was retried once, with the same id", len(receiver.ids) == 2 and len(set(receiver.ids)) == 1)
    _check("SES accepted its email once", [message["To"] for message in stage.mail()].count([WATCHER]) == 1)


def _rise_again(stage: Stage, cloud: Merchant, deploy_arguments: list[str], verdicts: list[str]) -> None:
    cloud.run("fleet", "stop")
    client("cloudformation").delete_stack(StackName=stage.stack.name)
    wait_until("the stack is deleted", lambda: not cloudformation.describe(STAGE))
    deploy.main(deploy_arguments)
    _check("a new stack on the retained data has the same verdicts", cloud.export("comparison", *_VERDICT) == verdicts)
    _check("it is still stopped", cloud.records("fleet", "status", "--json")[0]["stopped"])


def _check_same(claim: str, found: list[str], wanted: list[str]) -> None:
    for line in unified_diff(wanted, found, "local", "AWS", n=0, lineterm=""):
        step(line)
    _check(claim, found == wanted and bool(wanted))


def _check(claim: str, holds: bool) -> None:
    if not holds:
        raise UserError(f"The rehearsal failed. It is not so that {claim}.")
    print(f"ok: {claim}", flush=True)


if __name__ == "__main__":
    run(main)
