"""Deploy pricedawn to AWS. An option that is left out keeps its value from the last deploy."""

import argparse
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from email.utils import parseaddr
from pathlib import Path

from infrastructure.release import cloudformation
from infrastructure.release.package import package
from infrastructure.release.preflight import find_account, folder_problems, option_problems
from infrastructure.release.program import run, step
from infrastructure.release.regions import region_note
from infrastructure.release.releases import Releases
from infrastructure.release.signing_key import set_up_signing
from infrastructure.release.template import TEMPLATE, ZIP
from pricedawn.aws.bucket import Bucket
from pricedawn.aws.deployment import NoSettings, open_deployment, settings_in
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.mail_checks import mail_problems
from pricedawn.aws.stack import Stack, StageNames, find_stack, stack_name
from pricedawn.aws.upload import settings_problems, upload
from pricedawn.jobs.context import SystemClock
from pricedawn.language.errors import UserError
from pricedawn.local.files import Folder
from pricedawn.local.workspace import read_settings
from pricedawn.settings.root import Settings
from pricedawn.store.dynamodb import DynamoStore

_OPTIONS = {
    "AlarmEmail": ("--alarm-email", "ADDRESS", "who gets the alarms; at first, the report's first recipient"),
    "FetcherMemory": ("--fetcher-memory", "MIB", "each fetcher's memory; at first 512"),
    "FetcherSubnets": ("--subnets", "ID,ID", 'private subnets for the fetchers, for a fixed address; "" for none'),
    "FetcherSecurityGroups": ("--security-groups", "ID,ID", "their security groups"),
    "CatalogBucket": ("--catalog-bucket", "NAME", "another bucket, from which the settings name files"),
    "LogDays": ("--log-days", "DAYS", "how long logs are kept: 7, 14, 30, 60, 90, 180 or 365; at first 30"),
}


def main(arguments: Sequence[str] | None = None) -> None:
    asked = _parser().parse_args(arguments)
    name, (account, region) = stack_name(asked.stage), find_account()
    releases = Releases(Bucket(f"{name}-code-{account}-{region}"), account, region)
    if asked.releases:
        print("\n".join(releases.names()))
        return
    step(f"Checking {name} in account {account}, {region}")
    before = cloudformation.parameters_of(asked.stage)
    parameters = dict(before or {"Stage": asked.stage, **cloudformation.retained(asked.stage, account, region)})
    has_bucket = before is not None or parameters["UseRetainedBucket"] == "yes"
    in_use = _settings_in(Bucket(f"{name}-{account}-{region}")) if has_bucket else None
    settings = in_use or read_settings(asked.folder)
    parameters.setdefault("AlarmEmail", parseaddr(next(iter(settings.report.to), ""))[1])
    parameters |= {key: value.replace(" ", "") for key in _OPTIONS if (value := getattr(asked, key)) is not None}
    problems = [
        *mail_problems(settings, lambda note: step(f"Note: {note}")),
        *settings_problems(settings),
        *option_problems(parameters, {key: flag for key, (flag, *_) in _OPTIONS.items()}, settings),
        *(() if in_use else folder_problems(StageNames(stage=asked.stage), settings, Folder(asked.folder))),
    ]
    if not settings.bot.contact:
        step("Note: [bot] has no `contact`, so the bot's page won't tell shops whom to write to.")
    abroad = region_note(settings.shop, region)
    if abroad:
        step(f"Note: {abroad}")
    if problems and asked.release:  # nothing may stand in the way of going back
        step("\n".join(f"Note: {problem}" for problem in problems))
    elif problems:
        raise UserError("Nothing was deployed. Still missing:\n" + "\n".join(f"- {problem}" for problem in problems))
    if asked.check:
        step("Nothing is missing.")
        return
    release = asked.release or _release(releases, asked.package)
    _deploy(asked.stage, releases.template(release), parameters, is_new=before is None)
    stack = find_stack(asked.stage)
    if not asked.release:  # an earlier release may not sign with it
        step(set_up_signing(stack, settings.bot))  # before the first upload, which lets the crawl begin
    _finish(stack, asked.folder, parameters, has_settings=in_use is not None)
    print(f"Deployed release {release}.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/deploy", description=__doc__)
    parser.add_argument("stage", metavar="STAGE", help='a name for this stack, such as "prod"')
    parser.add_argument("-C", dest="folder", metavar="DIR", type=Path, default=Path(), help="the first settings")
    for key, (flag, shape, meaning) in _OPTIONS.items():
        parser.add_argument(flag, dest=key, metavar=shape, help=meaning)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--check", action="store_true", help="only say what is missing")
    what.add_argument("--package", metavar="OUT", type=Path, help="deploy what scripts/package left there")
    what.add_argument("--release", metavar="NAME", help="go back to an earlier release")
    what.add_argument("--releases", action="store_true", help="list the releases, the latest last")
    return parser


def _settings_in(bucket: Bucket) -> Settings | None:
    try:
        return settings_in(bucket).settings
    except NoSettings:
        return None


def _release(releases: Releases, built: Path | None) -> str:
    if built and not all((built / name).is_file() for name in (TEMPLATE, ZIP)):
        raise UserError(f"{built}: no {TEMPLATE} and {ZIP} are there. Run `scripts/package {built}`.")
    with tempfile.TemporaryDirectory() as scratch:
        if not built:
            built = Path(scratch)
            package(built)
        step(f"Uploading the package to {releases.bucket.name}")
        return releases.add(built)


def _deploy(stage: str, template: str, parameters: dict[str, str], *, is_new: bool) -> None:
    step(f"{'Creating' if is_new else 'Updating'} the stack. On AWS this takes a few minutes")
    with _throttle_kept(stage, parameters, is_new=is_new):
        cloudformation.apply(stage, template, parameters, is_new=is_new)


def _throttle_kept(stage: str, parameters: dict[str, str], *, is_new: bool) -> AbstractContextManager[None]:
    if is_new and parameters["UseRetainedTable"] == "no":
        return nullcontext()
    store = DynamoStore(stack_name(stage), upgrade=False)  # if the deploy fails, the old release must still read it
    throttle = Throttle(StageNames(stage=stage), store, SystemClock())
    return throttle.kept_for_new_stack() if is_new else throttle.kept_through_deploy()


def _finish(stack: Stack, folder: Path, parameters: dict[str, str], *, has_settings: bool) -> None:
    stage = stack.stage
    if not has_settings:
        uploaded = upload(stack, Folder(folder))
        for place in uploaded.places:
            step(f"Uploaded {place}")
        for problem in uploaded.old_lists:
            step(f"Note: {problem}")
        for name in uploaded.absent:
            step(f"Note: the settings name {name}, which is not in the folder.")
    else:
        step(f"The settings in the bucket were kept. `pricedawn --stage {stage} upload` replaces them.")
    context = open_deployment(stack).context
    if Throttle(stack, context.store, context.clock).look().stopped:
        step(f"The fleet is stopped, as it was. `pricedawn --stage {stage} fleet start` starts it.")
    address = parameters["AlarmEmail"]
    if address:
        step(f"Alarms go to {address}, once the link in the email from AWS Notifications has been followed.")
    else:
        step("Note: nobody gets the alarms. Deploy again with --alarm-email, or subscribe to their topic.")
    print(f"The bot's page, for info_url under [bot]: {stack.web_url}/bot")


if __name__ == "__main__":
    run(main)
