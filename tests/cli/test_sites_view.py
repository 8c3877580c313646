from datetime import date

from pricedawn.cli.sites_view import print_sites
from pricedawn.model.coverage import Coverage, CoverageState
from pricedawn.model.health import Alarm, Hold
from pricedawn.model.status import SiteState, SiteStatus


def test_a_blind_site_counts_its_sample_and_is_promised_no_end_of_its_hold(capsys):
    day = date(2026, 3, 4)
    status = SiteStatus(
        name="lila",
        url="https://lila.example",
        role="competitor",
        state=SiteState.DONE,
        due=6,
        failures={"no_offer": 8},
        hold=Hold(alarm=Alarm.OFFERS_VANISHED, suspicious_offers=8, checked=8, until=day),
        coverage=Coverage(state=CoverageState.BLIND, since=day, cause="empty pages."),
    )
    print_sites([status], "UTC")
    shown = " ".join(capsys.readouterr().out.split())
    assert "0 of 8" in shown
    assert shown.endswith("it has given no price since 2026-03-04: empty pages.")
    assert "held" not in shown
