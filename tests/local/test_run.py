"""The pipeline on one machine."""

from datetime import timedelta

import pytest

from pricedawn.jobs import pipeline
from pricedawn.jobs.steps import PipelineStep, PlannedJob, TimeOfDay
from pricedawn.language.errors import UserError
from pricedawn.local.night import LocalNight
from pricedawn.local.run import run_night
from pricedawn.model.status import SiteState
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.shop import product_page, products


@pytest.fixture
def context(market, shop, tmp_path):
    """We sell one product for less than our one rival."""
    shop.publish({"/p/0": product_page("S0", gtin=gtin(0))})
    (tmp_path / "catalog.csv").write_text(f"sku,title,gtin,price\nA,Producto S0,{gtin(0)},9000\n")
    return market.configure()


def test_a_night_crawls_matches_and_reports_and_prints_nothing(context, capfd):
    summary = run_night(context)
    assert summary.counts["win"] == 1
    assert context.files.read(summary.files[0])
    assert capfd.readouterr() == ("", "")


def test_a_run_that_crosses_the_start_of_a_day_reports_on_the_night_that_it_crawled(context):
    began_on = context.today
    next_day_starts = context.settings.calendar.start_of(began_on + timedelta(days=1))

    def slow_crawl():
        LocalNight(context).run()
        context.clock.sleep((next_day_starts - context.clock.now()).total_seconds() + 60)

    summary = run_night(context, crawl=slow_crawl)
    assert (summary.day, summary.counts["win"]) == (began_on, 1)
    assert not any("rival" in notice for notice in summary.notices)


def test_a_missing_catalogue_is_told_before_any_request(context, shop):
    context.files.delete("catalog.csv")
    with pytest.raises(UserError, match=r"catalog\.csv"):
        run_night(context)
    assert not shop.visits


def test_a_new_step_is_one_entry_and_its_failure_does_not_cost_the_report(context, monkeypatch, caplog):
    step = PipelineStep(name="new", when=TimeOfDay.MORNING, plan=lambda _: [PlannedJob("once")], run=lambda _: 1 / 0)
    monkeypatch.setattr(pipeline, "STEPS", (*pipeline.STEPS[:-1], step, pipeline.STEPS[-1]))
    assert run_night(context).counts["win"] == 1
    assert "The job new failed" in caplog.text


def test_a_shop_that_was_down_is_tried_again_after_an_hour_of_the_same_run(market, clock):
    down = market.shop().publish(products(2))
    large = market.shop().publish(products(20))
    robots = down.replies["/robots.txt"]
    back_at = clock.now() + timedelta(minutes=45)
    down.replies["/robots.txt"] = lambda _: robots if clock.now() >= back_at else Reply(status=500)
    sites = f'down = "{down.url}"\nlarge = {{url = "{large.url}", delay = 300}}'
    market.configure(sites)
    market.crawl()
    assert market.status("down").state is SiteState.DONE
    assert len(market.offers("down")) == 2


def test_a_run_does_not_wait_for_a_dead_shop_alone(market, shop, clock):
    shop.replies["/robots.txt"] = Reply(status=500)
    began_at = clock.now()
    market.crawl()
    assert market.status().state is SiteState.UNREACHABLE
    assert clock.now() - began_at < timedelta(minutes=10)
