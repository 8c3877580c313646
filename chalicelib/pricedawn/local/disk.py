"""Tell the report's readers that the disk is full, or nearly so."""

import html
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pricedawn.jobs.context import Context, SystemClock
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem, in_words
from pricedawn.local.files import Folder, naming_a_full_disk
from pricedawn.local.mail import mail_sender
from pricedawn.local.pressure import MIN_FREE_DISK
from pricedawn.local.workspace import EnvironmentSecrets, read_settings
from pricedawn.model.machine import Shortage
from pricedawn.store.protocol import DiskFull
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.machine import CREW

_MEGABYTE = 2**20
log = logging.getLogger(__name__)


def disk_notices(context: Context) -> list[Problem]:
    """Say that today's crawl stopped for want of room, and that the next one will. A stack on AWS has no disk."""
    if not isinstance(context.files, Folder):
        return []
    notices = []
    crew = context.store.get(CREW, CONTROL, "crew")
    if crew and Shortage.DISK in crew.shed_for and context.settings.calendar.day_of(crew.started_at) == context.today:
        notices.append(Problem.of("disk.stopped_crawl"))
    free = shutil.disk_usage(context.files.root).free
    if free < MIN_FREE_DISK:
        notices.append(Problem.of("disk.nearly_full", megabytes=free // _MEGABYTE, needed=MIN_FREE_DISK // _MEGABYTE))
    return notices


@contextmanager
def mailing_if_disk_fills(folder: Path) -> Iterator[None]:
    """Send a short email if a full disk ends the block, since no report will then say so. The error goes on."""
    try:
        with naming_a_full_disk(folder):
            yield
    except DiskFull as full:
        try:
            _mail_cause(folder, full.problem)
        except UserError as error:
            log.warning("The email about the full disk was not sent. %s", error)
        raise


def _mail_cause(folder: Path, cause: StoredProblem) -> None:
    """Mail the report's readers. It uses neither the store nor a file, which can't be written now."""
    from pricedawn.report.message import Letter, build_message  # a crawl alone has no use for the report's libraries

    settings = read_settings(folder)
    send = mail_sender(settings, EnvironmentSecrets())
    readers = settings.report.to
    if not send or not readers:
        return
    subject = in_words(Problem.of("disk.no_report_subject", shop=settings.shop.name), settings.shop.language)
    text = in_words(Problem.of("disk.no_report", cause=cause), settings.shop.language)
    letter = Letter(subject=subject, text=text, html=f"<p>{html.escape(text)}</p>")
    send(build_message(letter, sender=settings.report.from_address or readers[0], to=readers, now=SystemClock().now()))
