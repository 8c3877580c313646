import json
from urllib.parse import parse_qsl

from tests.support.server import Reply

SECRET = "hush-client-secret"


class MercadoLibre:
    """Its token and trends endpoints on a local server. A code or a refresh token works once."""

    def __init__(self, server):
        self.server, self.issued, self.spendable, self.live, self.forms = server, 0, {"TG-code"}, set(), []
        self.keywords = [f"modelo {n}" for n in range(1, 51)]
        server.replies["/oauth/token"] = self.token
        server.replies["/trends/MLC"] = server.replies["/trends/MLC/MLC1246"] = self.trends
        server.fallback = _error(404, "not_found", "no such category")

    def settings(self, more=""):
        return (
            '[demand.mercadolibre]\ncountry = "cl"\nclient_id = 123\nredirect_uri = "https://aurora.example/back"\n'
            f'api_url = "{self.server.url}"\n{more}'
        )

    def token(self, handler):
        self.forms.append(form := dict(parse_qsl(handler.visit.body.decode())))
        given = form.get({"authorization_code": "code", "refresh_token": "refresh_token"}[form["grant_type"]])
        if (form["client_id"], form["client_secret"]) != ("123", SECRET):
            return _error(400, "invalid_client", "invalid client_id or client_secret")
        if given not in self.spendable:
            return _error(400, "invalid_grant", f"Error validating grant {given}")
        self.issued += 1
        access, refresh = f"APP_USR-{self.issued}", f"TG-{self.issued}"
        self.spendable, self.live = {refresh}, {access}
        return Reply(
            json.dumps({"access_token": access, "token_type": "Bearer", "expires_in": 21600, "refresh_token": refresh})
        )

    def trends(self, handler):
        token = handler.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in self.live:
            return _error(401, "unauthorized", f"invalid access token {token}")
        return Reply(json.dumps([{"keyword": keyword, "url": "https://listado.example/"} for keyword in self.keywords]))


def _error(status, code, message):
    return Reply(json.dumps({"message": message, "error": code, "status": status, "cause": []}), status)
