"""A program that reads the API with a key."""

import csv
import io
from urllib.parse import urlencode

from tests.support import web


class ApiClient:
    def __init__(self, context, key):
        self.context = context
        self.key = key

    def get(self, path, headers=None, method="GET", **query):
        """A parameter that is a word of Python's, such as `from`, may end in an underscore."""
        headers = {"Authorization": f"Bearer {self.key}"} if headers is None else headers
        query = urlencode({name.rstrip("_"): value for name, value in query.items()}, doseq=True)
        return web.respond(self.context, method, f"/api/v1/{path}", query, headers=headers)

    def json(self, path, **query):
        response = self.get(path, **query)
        assert response.status_code == 200, response.data
        return response.json

    def rows(self, table, **query):
        """Read every page."""
        page = self.json(table, **query)
        rows = page["items"]
        while page["next_cursor"]:
            page = self.json(table, **query, cursor=page["next_cursor"])
            rows += page["items"]
        return rows

    def skus(self, table, **query):
        return list(dict.fromkeys(row["sku"] for row in self.rows(table, **query)))

    def file(self, table, **query):
        """Read a CSV file as Google Sheets does, with the key in its address."""
        response = self.get(f"{table}.csv", headers={}, key=self.key, **query)
        assert (response.status_code, response.mimetype) == (200, "text/csv"), response.data
        return list(csv.DictReader(io.StringIO(response.data.decode())))

    def error(self, path, **query):
        response = self.get(path, **query)
        return response.status_code, response.json["error"]["code"]
