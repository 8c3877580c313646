import pytest

from pricedawn.model.status import SiteState, SiteStatus


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("failures", "whole"),
    [({}, True), ({"http_404": 1}, True), ({"http_410": 2, "not_found": 2}, False), ({"http_500": 1}, False)],
)
def test_read_in_full_answers_as_it_did(failures, whole):
    from pricedawn.model.morning import read_in_full

    site = SiteStatus(name="lila", url="", role="competitor", state=SiteState.DONE, due=7, failures=failures)
    assert read_in_full(site) is whole
