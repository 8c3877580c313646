"""GoodRelations, the vocabulary that schema.org's offers grew from, in schema.org's terms. All are in lower case."""

from typing import Any

from pricedawn.formats.html.schema_values import term

_TYPES = {
    "offering": "offer",
    "productorservice": "product",
    "productorservicemodel": "product",
    "individual": "product",
    "someitems": "product",
    "actualproductorserviceinstance": "product",
    "productorservicessomeinstancesplaceholder": "product",
}
_PROPERTIES = {
    "includes": "itemoffered",
    "haspricespecification": "pricespecification",
    "hascurrency": "pricecurrency",
    "hascurrencyvalue": "price",
    "hasmincurrencyvalue": "minprice",
    "hasmaxcurrencyvalue": "maxprice",
    "hasbusinessfunction": "businessfunction",
    "eligiblecustomertypes": "eligiblecustomertype",
    "haseligiblequantity": "eligiblequantity",
    "hasminvalue": "minvalue",
    "hasminvalueinteger": "minvalue",
    "hasminvaluefloat": "minvalue",
    "hasvalue": "minvalue",
    "hasvalueinteger": "minvalue",
    "hasunitofmeasurement": "unitcode",
    "hasstockkeepingunit": "sku",
    "haseanucc13": "gtin13",
    "hasgtin14": "gtin14",
    "hasgtin8": "gtin8",
    "hasmpn": "mpn",
    "hasbrand": "brand",
    "hasmanufacturer": "manufacturer",
    "condition": "itemcondition",
}


def schema_type(name: str) -> str:
    """Return a type's name in schema.org, whichever of the two vocabularies it is from."""
    return _TYPES.get(term(name), term(name))


def schema_property(name: str) -> str:
    """Return a property's name in schema.org, whichever of the two vocabularies it is from."""
    return _PROPERTIES.get(term(name), term(name))


def in_schema_shape(thing: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Rearrange what the two vocabularies say in different ways. The thing's names are already schema.org's."""
    thing = dict(thing)
    if "unitpricespecification" in thing["@type"] and "unitcode" in thing:
        thing.setdefault("referencequantity", [{"unitcode": thing["unitcode"]}])  # as in a price for a kilo
    customers = {term(kind) for kind in thing.get("eligiblecustomertype", ()) if isinstance(kind, str)}
    if "enduser" in customers:  # that businesses may buy it too is no condition
        del thing["eligiblecustomertype"]
    if "offer" in thing["@type"] and "name" in thing:  # an offering often stands for its product
        thing.setdefault("itemoffered", [{"@type": ["product"], "name": thing["name"]}])
    return thing
