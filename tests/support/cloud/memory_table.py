"""The few DynamoDB calls that the store makes, answered from memory.

moto takes longer with every item, which a year of nights can't afford. The store's contract is tested on moto itself.
"""

import re
import threading
from collections import defaultdict

from botocore.exceptions import ClientError

_PLACEHOLDER = re.compile(r"[#:]\d+")


class MemoryTable:
    def __init__(self):
        self._partitions = defaultdict(dict)
        self._lock = threading.Lock()

    def answer(self, operation, params):
        with self._lock:
            return getattr(self, f"_{operation.lower()}")(params)

    def _getitem(self, params):
        item = self._find(params["Key"])
        return {"Item": item} if item else {}

    def _batchgetitem(self, params):
        [(name, wanted)] = params["RequestItems"].items()
        assert len(wanted["Keys"]) <= 100
        return {"Responses": {name: list(filter(None, map(self._find, wanted["Keys"])))}, "UnprocessedKeys": {}}

    def _putitem(self, params):
        old = self._find(params["Item"]) or {}
        shape, terms = _parsed(params, "ConditionExpression")
        assert shape in ("attribute_not_exists (?)", "? = ?"), shape
        expected = terms[1] if shape == "? = ?" else None
        if old.get(terms[0]) != expected:
            error = {"Code": "ConditionalCheckFailedException", "Message": "The conditional request failed"}
            raise ClientError({"Error": error, "ResponseMetadata": {}}, "PutItem")
        self._put(params["Item"])
        return {}

    def _batchwriteitem(self, params):
        [requests] = params["RequestItems"].values()
        assert len(requests) <= 25
        for request in requests:
            if "PutRequest" in request:
                self._put(request["PutRequest"]["Item"])
            else:
                key = request["DeleteRequest"]["Key"]
                self._partitions[key["pk"]["S"]].pop(key["sk"]["S"], None)
        return {"UnprocessedItems": {}}

    def _query(self, params):
        shape, terms = _parsed(params, "KeyConditionExpression")
        assert shape in ("? = ?", "(? = ? AND ? BETWEEN ? AND ?)"), shape
        if "IndexName" in params:
            return _page(item for item in self._all() if item.get(terms[0]) == terms[1])
        items = sorted(self._partitions[terms[1]["S"]].items())
        return _page(item for sort, item in items if shape == "? = ?" or terms[3]["S"] <= sort <= terms[4]["S"])

    def _scan(self, params):
        return _page(self._all())

    def _all(self):
        return (item for partition in self._partitions.values() for item in partition.values())

    def _find(self, key):
        return self._partitions[key["pk"]["S"]].get(key["sk"]["S"])

    def _put(self, item):
        self._partitions[item["pk"]["S"]][item["sk"]["S"]] = item


def _parsed(params, expression):
    """Give an expression with "?" for each name and value, and those names and values in order."""
    meanings = params["ExpressionAttributeNames"] | params.get("ExpressionAttributeValues", {})
    text = params[expression]
    return _PLACEHOLDER.sub("?", text), [meanings[name] for name in _PLACEHOLDER.findall(text)]


def _page(items):
    items = list(items)
    return {"Items": items, "Count": len(items), "ScannedCount": len(items)}
