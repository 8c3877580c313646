from tests.support.server import Reply


def test_a_site_that_answers_with_no_prices_raises_an_alarm_and_shows_in_the_fleets_status(town, stage):
    shop = town.open_shops(count=2)
    assert not town.night_and_morning()["BlindSites"]
    for path in [path for path in shop.replies if path.startswith("/p/")]:
        shop.replies[path] = Reply(b'<html><body><div id="root"></div></body></html>')
    town.go_to(0, 5, days=1)
    figures = town.night_and_morning()
    assert (figures["BlindSites"], figures["NightWithoutPages"]) == (1, 0)
    troubled = stage.overview().troubled_sites
    assert list(troubled) == ["shop0"]
    assert troubled["shop0"].startswith("blind: ")


def test_a_supplier_that_rests_does_not_silence_the_alarm_for_a_night_without_pages(town, stage):
    rival = town.open_shops(count=2)
    supplier = town.shops.pop()
    town.configure(sites=f'weekly = {{ url = "{supplier.url}", role = "supplier", schedule = "weekly" }}')
    assert not town.night_and_morning()["NightWithoutPages"]
    rival.replies["/robots.txt"] = Reply(status=500)
    town.go_to(0, 5, days=1)
    assert town.night_and_morning()["NightWithoutPages"]
