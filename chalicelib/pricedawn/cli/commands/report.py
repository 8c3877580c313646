"""`report`: match, compare, write the report and mail it."""

from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import say, warn
from pricedawn.cli.target import folder_of, open_folder, open_stage, stage_of

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.jobs.morning.report import ReportSummary

commands = typer.Typer()

SkipRerank = Annotated[bool, typer.Option("--skip-rerank", help="Ask no language model about uncertain matches.")]
Resend = Annotated[bool, typer.Option("--resend", help="Mail today's report even if it has been mailed.")]


@commands.command(rich_help_panel="Every night")
def report(call: typer.Context, skip_rerank: SkipRerank = False, resend: Resend = False) -> None:
    """Match and compare, write today's report, and mail it if the settings say so."""
    from pricedawn.local.disk import mailing_if_disk_fills
    from pricedawn.local.run import run_morning

    if stage_of(call) is None:
        with mailing_if_disk_fills(folder_of(call)):
            context = open_folder(call)
            summary = run_morning(context, skip_rerank=skip_rerank, resend=resend)
    else:
        deployment = open_stage(call)
        from pricedawn.aws.notices import notices

        context = deployment.context
        summary = run_morning(context, skip_rerank=skip_rerank, resend=resend, notices=notices(deployment))
    print_summary(context, summary)


def print_summary(context: "Context", summary: "ReportSummary") -> None:
    """Print the report's notices and counts, where it is, and what became of its emails."""
    from pricedawn.model.mail import Delivery, morning_email_name, summary_email_name, weekly_email_name

    just_sent = (Delivery.SENT, Delivery.PARTLY_SENT)
    for notice in summary.notices:
        warn(notice)
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.counts.items())
    say(f"{summary.day}: {verdicts}. Prices to change: {summary.suggested:,}.")
    say(f"Report: {context.files.locate(summary.files[0])}")
    if summary.weekly:
        line = f"Opportunities to buy: {summary.opportunities:,}."
        if summary.weekly in just_sent:
            name = weekly_email_name(summary.day, context.settings.opportunities.day)
            line = " ".join([line, *_who_has_it(context, name)])
        say(line)
    if summary.week_summary in just_sent:
        say(" ".join(["Last week's summary:", *_who_has_it(context, summary_email_name(summary.day))]))
    _print_watchlists(context, summary)
    if summary.delivery in just_sent:
        for sentence in _who_has_it(context, morning_email_name(summary.day)):
            say(sentence)
    elif summary.delivery is Delivery.ALREADY_SENT:
        say("Today's email has gone out already. `pricedawn report --resend` sends this one too.")
    elif summary.delivery is Delivery.BEING_SENT:
        say("Another run is sending today's email. If it was killed, `pricedawn report --resend` takes over.")
    if Delivery.NO_SERVER in summary.deliveries:
        warn("The email was not sent, since the settings name no server. Add [report.smtp], or send email.eml by hand.")


def _print_watchlists(context: "Context", summary: "ReportSummary") -> None:
    from pricedawn.model.mail import Delivery, watchlist_email_name

    for report in summary.watchlists:
        if report.delivery in (Delivery.SENT, Delivery.PARTLY_SENT):
            name = watchlist_email_name(summary.day, report.watchlist.key)
            say(" ".join([f'Watchlist "{report.watchlist.name}":', *_who_has_it(context, name)]))


def _who_has_it(context: "Context", email_name: str) -> list[str]:
    """Give a sentence for the readers whom the email has just reached, and one for those who must wait."""
    from pricedawn.jobs.morning.mailing import mail_record

    record = mail_record(context, email_name)
    sentences = []
    if record and record.mailed_to:
        sentences.append(f"Mailed to {', '.join(record.mailed_to)}.")
    if record and record.deferred:
        sentences.append(f"The next run tries again for {', '.join(record.deferred)}.")
    return sentences
