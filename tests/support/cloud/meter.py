"""The units that AWS would bill for the calls that were made, by its documented rules."""

import math
from collections import Counter


def item_bytes(item):
    values = ((name, *attribute.values()) for name, attribute in item.items())
    return sum(len(name) + len(value if isinstance(value, bytes) else value.encode()) for name, value in values)


class Meter:
    """Give it every call from the empty table on, so that it knows which writes reach the index."""

    def __init__(self):
        self.units, self._sizes, self._barcodes = Counter(), {}, {}

    def __call__(self, call):
        params, answer, units = call.params, call.answer, Counter()
        match call.operation:
            case "GetItem":
                units["reads"] = _reads([answer.get("Item", {})])
            case "Query":
                units["reads"] = _reads(answer["Items"])
            case "BatchGetItem":  # each key is rounded up by itself, found or not
                ((asked,), (found,)) = params["RequestItems"].values(), answer["Responses"].values()
                units["reads"] = sum(_reads([item]) for item in found) + len(asked["Keys"]) - len(found)
            case "PutItem":
                units["writes"] = self._write(params["Item"])
            case "BatchWriteItem":
                (requests,) = params["RequestItems"].values()
                items = (each.get("PutRequest", {}).get("Item") or each["DeleteRequest"]["Key"] for each in requests)
                units["writes"] = sum(map(self._write, items))
            case "SendMessage":
                units["messages"] = 1
            case "PutObject" | "ListObjectsV2":
                units["file_writes"] = 1
            case "GetObject" | "HeadObject":
                units["file_reads"] = 1
        self.units.update({(call.function, name): count for name, count in units.items()})

    def _write(self, item):
        key, size = (item["pk"]["S"], item["sk"]["S"]), item_bytes(item)
        barcodes, before = (self._barcodes.get(key), item.get("gtin")), self._sizes.get(key, 0)
        self._sizes[key], self._barcodes[key] = size, barcodes[1]
        index = 0 if barcodes[0] == barcodes[1] else sum(map(bool, barcodes))
        return math.ceil(max(size, before) / 1024) + index


def _reads(items):
    """All are counted as consistent reads."""
    return max(math.ceil(sum(map(item_bytes, items)) / 4096), 1)
