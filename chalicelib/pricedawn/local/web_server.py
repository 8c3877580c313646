"""The web application on a port of this machine, served by waitress."""

import logging
import socket
from collections.abc import Callable
from dataclasses import replace

from waitress.server import create_server

from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.local.applying import tasks_in_background
from pricedawn.local.mail import mail_sender
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.web.application import WebApplication
from pricedawn.web.call import Hosting

log = logging.getLogger(__name__)

BODY_LIMIT = 50_000_000
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class WebServer:
    """It listens from the moment it is made, and raises OSError if it can't. It logs no request: they hold tokens."""

    def __init__(self, host: str, port: int, current_context: Callable[[], Context]) -> None:
        self._current_context = current_context
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
        self.url = _address(host, listener.getsockname()[1])
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request waits its turn
        self.waitress = create_server(
            WebApplication(current_context, Hosting(body_limit=BODY_LIMIT)),
            sockets=[listener],
            ident="pricedawn",
            threads=8,
            channel_timeout=60,
            # Waitress refuses a larger body in bare English. Up to here, our own page says what the limit is.
            max_request_body_size=4 * BODY_LIMIT,
        )

    def serve_until_interrupted(self) -> None:
        with tasks_in_background(self._current_context):
            self.waitress.run()


class ContextReloader:
    """Follows the settings file, so that a new site can be used, and a removed editor locked out, with no restart."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._modified_at = context.files.modified_at(SETTINGS_FILE)

    def current(self) -> Context:
        """Give the context with the newest settings that could be read."""
        modified_at = self._context.files.modified_at(SETTINGS_FILE)
        if modified_at != self._modified_at:
            self._reload()
            self._modified_at = modified_at
        return self._context

    def _reload(self) -> None:
        context = self._context
        try:
            settings = parse_settings(context.files.read(SETTINGS_FILE) or b"", context.files.locate(SETTINGS_FILE))
            self._context = replace(context, settings=settings, send_mail=mail_sender(settings, context.secrets))
        except UserError as error:
            log.warning("The last good settings stay in use. %s", error)


def _address(host: str, port: int) -> str:
    """Give the address at which a browser on this machine reaches the server."""
    host = _LOOPBACK_OF.get(host, host)
    if ":" in host:
        return f"http://[{host}]:{port}"
    return f"http://{host}:{port}"
