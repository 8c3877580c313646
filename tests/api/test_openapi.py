"""The API is held to its OpenAPI document."""

from copy import deepcopy

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.specs.openapi.checks import positive_data_acceptance

from pricedawn.web.api.endpoints import TABLES
from pricedawn.web.application import WebApplication
from pricedawn.web.call import Hosting
from tests.api.conftest import client
from tests.support.builders import gtin


@pytest.fixture
def schema(shop, api):
    """The served document, made stricter: a field that it does not name fails."""
    document = deepcopy(api.json("openapi.json", headers={}))
    for record in document["components"]["schemas"].values():
        record.setdefault("additionalProperties", False)
    loaded = schemathesis.openapi.from_dict(document | {"servers": [{"url": "/api/v1"}]})
    loaded.app = WebApplication(lambda: shop.context, Hosting(body_limit=4_000_000))
    return loaded


def test_the_document_is_valid_and_names_no_shop(schema, api):
    schema.validate()
    assert "Aurora" not in api.get("openapi.json").text


@pytest.mark.parametrize("limits", [{}, {"show_costs": False}, {"watchlist": "faro"}])
def test_full_answers_fit_the_document(shop, schema, limits):
    headers = {"Authorization": f"Bearer {client(shop, 'full', **limits).key}"}
    cases = [schema[f"/{table}{form}"]["GET"].Case() for table in TABLES for form in ("", ".csv")]
    cases += [schema["/products/{sku}"]["GET"].Case(path_parameters={"sku": sku}) for sku in ("MILK", "SOAP")]
    cases += [schema["/barcodes/{barcode}"]["GET"].Case(path_parameters={"barcode": gtin(n)}) for n in (1, 3)]
    statuses = [case.call_and_validate(headers=headers).status_code for case in cases]
    assert statuses.count(200) >= (len(cases) - 4 if limits else len(cases))


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_generated_requests_get_answers_that_fit_the_document(schema, api, mode):
    """A request that fits may still be refused, since no schema can say that "from" comes before "to"."""
    statuses = set()
    for result in schema.get_all_operations():
        operation = result.ok()
        if mode is schemathesis.GenerationMode.NEGATIVE and not operation.query:
            continue

        @seed(1)
        @settings(
            max_examples=8,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(case=operation.as_strategy(generation_mode=mode, headers={"Authorization": f"Bearer {api.key}"}))
        def ask(case):
            statuses.add(case.call_and_validate(excluded_checks=[positive_data_acceptance]).status_code)

        ask()
    assert 400 in statuses
    assert 200 in statuses or mode is schemathesis.GenerationMode.NEGATIVE
