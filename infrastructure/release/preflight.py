"""Say all that is missing before anything is built or made."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from infrastructure.release.template import infrastructure
from pricedawn.aws.clients import client, reaching
from pricedawn.aws.secrets import StageSecrets
from pricedawn.aws.stack import StageNames
from pricedawn.aws.upload import check_folder
from pricedawn.language.errors import UserError
from pricedawn.local.files import Folder
from pricedawn.local.workspace import open_workspace
from pricedawn.model.file_address import AddressKind, FileAddress
from pricedawn.settings.root import Settings


def find_account() -> tuple[str, str]:
    """Give the account's number, and the region."""
    with reaching("The AWS credentials don't work"):
        return client("sts").get_caller_identity()["Account"], client("lambda").meta.region_name


def option_problems(parameters: Mapping[str, str], flags: Mapping[str, str], settings: Settings) -> Iterator[str]:
    """Check the options by the template's own rules, which CloudFormation would apply only after the build."""
    rules = infrastructure()["Parameters"]
    for key, flag in flags.items():
        if key in parameters and not _fits(parameters[key], rules[key]):
            yield f'{flag} is "{parameters[key]}", and {rules[key]["ConstraintDescription"]}.'
    if bool(parameters.get("FetcherSubnets")) != bool(parameters.get("FetcherSecurityGroups")):
        yield "--subnets and --security-groups go together."
    for name in settings.sources:
        address = FileAddress.of(name)
        bucket = address.target.partition("/")[0]
        if address.kind is AddressKind.S3 and bucket != parameters.get("CatalogBucket"):
            yield f"The functions may not read {name}. Add --catalog-bucket {bucket}."


def folder_problems(stage: StageNames, settings: Settings, folder: Folder) -> Iterator[str]:
    """Say what would have the first upload fail, once the stack is made."""
    catalog = settings.shop.catalog
    if FileAddress.of(catalog).is_file and folder.size(catalog) is None:
        yield f"{folder.locate(catalog)}: no such file. The settings name it as the catalogue."
        return
    with tempfile.TemporaryDirectory() as scratch:
        empty = open_workspace(Path(scratch), settings=settings)
        with closing(empty.store):
            try:
                check_folder(replace(empty, secrets=StageSecrets(stage.secret_prefix)), folder)
            except UserError as error:
                yield str(error)


def _fits(value: str, rule: Mapping[str, Any]) -> bool:
    if "AllowedValues" in rule:
        return value in map(str, rule["AllowedValues"])
    if rule["Type"] == "Number":
        return value.isdecimal() and rule["MinValue"] <= int(value) <= rule["MaxValue"]
    return bool(re.fullmatch(rule["AllowedPattern"], value))
