"""`report`: match, compare, write the report and mail it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import say, warn
from pricedawn.cli.target import open_folder, open_stage

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.jobs.morning.report import ReportSummary
    from pricedawn.model.product import Catalog

commands = typer.Typer()

SkipRerank = Annotated[bool, typer.Option("--skip-rerank", help="Ask no language model about uncertain matches.")]
Resend = Annotated[bool, typer.Option("--resend", help="Mail today's report even if it has been mailed.")]


@commands.command(rich_help_panel="Every night")
def report(call: typer.Context, skip_rerank: SkipRerank = False, resend: Resend = False) -> None:
    """Match and compare, write today's report, and mail it if the settings say so."""
    if call.obj.stage is None:
        run_report(open_folder(call), skip_rerank=skip_rerank, resend=resend)
        return
    deployment = open_stage(call)
    from pricedawn.aws.notices import notices

    run_report(deployment.context, skip_rerank=skip_rerank, resend=resend, notices=notices(deployment))


def run_report(
    context: "Context",
    catalog: "Catalog | None" = None,
    *,
    skip_rerank: bool = False,
    resend: bool = False,
    notices: Sequence[str] = (),
) -> "ReportSummary":
    """The whole command, with its closing summary."""
    from pricedawn.jobs.access.links import report_links
    from pricedawn.jobs.catalog.loading import load_catalog
    from pricedawn.jobs.matching.all_sites import match_all
    from pricedawn.jobs.matching.suppliers import match_suppliers
    from pricedawn.jobs.morning.report import make_report

    catalog = catalog or load_catalog(context)
    match_all(context, catalog.products, skip_rerank=skip_rerank)
    with suppress(Exception):  # here it has no deadline; the morning tries again, and reports a failure
        match_suppliers(context, catalog.products)
    summary = make_report(context, catalog, resend=resend, notices=notices, links=report_links(context))
    _close(context, summary)
    return summary


def _close(context: "Context", summary: "ReportSummary") -> None:
    from pricedawn.model.mail import Delivery

    for notice in summary.notices:
        warn(notice)
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.counts.items())
    say(f"{summary.day}: {verdicts}. Prices to change: {summary.suggested:,}.")
    say(f"Report: {context.files.locate(summary.files[0])}")
    if summary.weekly:
        mailed = (
            f" Mailed to {', '.join(context.settings.opportunities.to)}." if summary.weekly is Delivery.SENT else ""
        )
        say(f"Opportunities to buy: {summary.opportunities:,}.{mailed}")
    if summary.delivery is Delivery.SENT:
        say(f"Mailed to {', '.join(context.settings.report.to)}.")
    elif summary.delivery is Delivery.ALREADY_SENT:
        say("Today's email has gone out already. `pricedawn report --resend` sends this one too.")
    elif summary.delivery is Delivery.BEING_SENT:
        say("Another run is sending today's email.")
    if Delivery.NO_SERVER in (summary.delivery, summary.weekly):
        warn("The email was not sent, since the settings name no server. Add [report.smtp], or send email.eml by hand.")
