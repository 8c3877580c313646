import pytest

from pricedawn.jobs.admin.status import read_in_full
from pricedawn.model.status import SiteState, SiteStatus


@pytest.mark.parametrize(
    ("failures", "whole"),
    [({"http_404": 1}, True), ({"http_410": 2, "not_found": 2}, False), ({"http_500": 1}, False), ({}, True)],
)
def test_a_few_dead_pages_make_no_partial_night(failures, whole):
    site = SiteStatus(name="lila", url="", role="competitor", state=SiteState.DONE, due=7, failures=failures)
    assert read_in_full(site) is whole
