"""`report`: match, compare, write the report and mail it."""

from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import say, warn
from pricedawn.cli.target import open_folder, open_stage, stage_of

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.jobs.morning.report import ReportSummary

commands = typer.Typer()

SkipRerank = Annotated[bool, typer.Option("--skip-rerank", help="Ask no language model about uncertain matches.")]
Resend = Annotated[bool, typer.Option("--resend", help="Mail today's report even if it has been mailed.")]


@commands.command(rich_help_panel="Every night")
def report(call: typer.Context, skip_rerank: SkipRerank = False, resend: Resend = False) -> None:
    """Match and compare, write today's report, and mail it if the settings say so."""
    from pricedawn.local.run import run_morning

    if stage_of(call) is None:
        context = open_folder(call)
        about_the_stack = []
    else:
        deployment = open_stage(call)
        from pricedawn.aws.notices import notices

        context = deployment.context
        about_the_stack = notices(deployment)
    summary = run_morning(context, skip_rerank=skip_rerank, resend=resend, notices=about_the_stack)
    print_summary(context, summary)


def print_summary(context: "Context", summary: "ReportSummary") -> None:
    """Print the report's notices and counts, where it is, and what became of its emails."""
    from pricedawn.model.mail import Delivery

    for notice in summary.notices:
        warn(notice)
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.counts.items())
    say(f"{summary.day}: {verdicts}. Prices to change: {summary.suggested:,}.")
    say(f"Report: {context.files.locate(summary.files[0])}")
    if summary.weekly:
        line = f"Opportunities to buy: {summary.opportunities:,}."
        if summary.weekly is Delivery.SENT:
            line += f" Mailed to {', '.join(context.settings.opportunities.to)}."
        say(line)
    if summary.delivery is Delivery.SENT:
        say(f"Mailed to {', '.join(context.settings.report.to)}.")
    elif summary.delivery is Delivery.ALREADY_SENT:
        say("Today's email has gone out already. `pricedawn report --resend` sends this one too.")
    elif summary.delivery is Delivery.BEING_SENT:
        say("Another run is sending today's email.")
    if Delivery.NO_SERVER in (summary.delivery, summary.weekly):
        warn("The email was not sent, since the settings name no server. Add [report.smtp], or send email.eml by hand.")
