"""Find the reports that are kept."""

from collections import defaultdict
from contextlib import suppress
from datetime import date

from pricedawn.jobs.context import Files
from pricedawn.store.file_names import REPORTS, split_report_name


def report_files_by_day(files: Files) -> dict[date, list[str]]:
    """Give the names of the files in each day's folder."""
    names_by_day: dict[date, list[str]] = defaultdict(list)
    for path in files.names(REPORTS):
        folder, _, name = path.removeprefix(f"{REPORTS}/").partition("/")
        with suppress(ValueError):  # a folder that is not named for a day is not ours
            day = date.fromisoformat(folder)
            if str(day) == folder:
                names_by_day[day].append(name)
    return dict(names_by_day)


def files_of_reports(files: Files, folder: str | None) -> dict[date, list[str]]:
    """Give for each day the names of the files of the main report, or of the one in a watchlist's folder."""
    return {
        day: [name for its_folder, name in map(split_report_name, names) if its_folder == folder]
        for day, names in report_files_by_day(files).items()
    }
