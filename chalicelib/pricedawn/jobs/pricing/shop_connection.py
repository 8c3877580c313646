"""Send requests to the merchant's own shop: one at a time, waiting when it asks, and repeating no write blindly."""

from dataclasses import dataclass
from datetime import timedelta

from pricedawn.fetch.limits import Limits
from pricedawn.fetch.pace import MAX_PAUSE, asked_pause
from pricedawn.fetch.services import ServiceAnswer, ServiceRequest, Unreachable, ask_service, without_secrets
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.apply_turn import WritingTurn
from pricedawn.language.problem import Problem
from pricedawn.platforms.price_api import ApiRequest, PriceApi, ShopAccess, ShopError, shop_words
from pricedawn.platforms.registry import description_of
from pricedawn.platforms.replies import Reply
from pricedawn.text.shop_json import text_at

_LIMITS = Limits(20_000_000, 90)
_GAP_SECONDS = 0.25
_TRIES = 5
_LONGEST_WAIT = timedelta(minutes=1)  # at a longer one the task stops, and says when to ask again
_SHORTEST_HIDDEN = 6  # characters of a secret; hiding a shorter text would garble the message


def open_shop(context: Context, turn: WritingTurn, currency: str) -> PriceApi:
    """Connect to the shop of the settings. Raise ShopError unless it answers, with prices in this currency."""
    settings = context.settings.apply
    assert settings
    key = (context.secrets.get(settings.secret) or "").strip()
    if not key:
        raise ShopError(Problem.of("apply.no_key", secret=settings.secret))
    connect = description_of(settings.platform).price_api
    assert connect
    shop = connect(ShopAccess(url=settings.url, key=key, send=_Sender(context, turn, key).send))
    shop_currency = shop.currency()
    if not shop_currency:
        raise ShopError(Problem.of("apply.odd_reply"))
    if shop_currency != currency:
        raise ShopError(Problem.of("apply.other_currency", named=shop_words(shop_currency), currency=currency))
    return shop


@dataclass(frozen=True, repr=False)
class _Sender:
    context: Context
    turn: WritingTurn
    key: str

    def send(self, request: ApiRequest) -> Reply:
        """Give the shop's reply. "Too fast" means that it did nothing, so only then is a write sent again."""
        error = ShopError(Problem.of("apply.busy"))
        for attempt in range(_TRIES):
            self._wait_for_our_time()
            try:
                answer = self._ask(request)
                reply = Reply(request.url, answer.headers, answer.body, ok=200 <= answer.status < 300)
                wait = self._asked_wait(request, answer, reply)
                if wait is None:
                    return self._checked(answer, reply)
            except ShopError as failure:
                if request.writes or failure.is_refusal:
                    raise
                error = failure
                wait = timedelta(seconds=2**attempt)
            self.turn.pause_until(self.context.clock.now() + min(wait, MAX_PAUSE))
        raise error

    def _wait_for_our_time(self) -> None:
        clock = self.context.clock
        paused_until = self.turn.renew().paused_until or clock.now()
        wait = paused_until - clock.now()
        if wait > MAX_PAUSE:  # a wrong clock stored it
            wait = timedelta()
        if wait > _LONGEST_WAIT:
            local_time = paused_until.astimezone(self.context.settings.calendar.zone)
            raise ShopError(Problem.of("apply.asked_to_wait", until=f"{local_time:%Y-%m-%d %H:%M}"))
        clock.sleep(max(_GAP_SECONDS, wait.total_seconds()))

    def _ask(self, request: ApiRequest) -> ServiceAnswer:
        settings = self.context.settings
        service_request = ServiceRequest(
            url=request.url,
            user_agent=settings.bot.user_agent,
            headers={"Accept": "application/json", **request.headers},
            form=request.form,
            json=request.json,
            limits=_LIMITS,
            allow_private_redirects=False,
            allow_private_server=settings.crawl.allow_private_addresses,
            follow_redirects=False,
        )
        try:
            return ask_service(service_request)
        except Unreachable as error:
            raise ShopError(Problem.of("apply.unreachable", cause=error.problem), is_refusal=False) from None

    def _asked_wait(self, request: ApiRequest, answer: ServiceAnswer, reply: Reply) -> timedelta | None:
        retry_after = answer.headers.get("Retry-After")
        if answer.status == 429 or (answer.status == 503 and retry_after):
            return asked_pause(retry_after or "10", self.context.clock.now())
        seconds = request.asked_wait(reply)
        return None if seconds is None else timedelta(seconds=min(seconds, MAX_PAUSE.total_seconds()))

    def _checked(self, answer: ServiceAnswer, reply: Reply) -> Reply:
        status = answer.status
        if reply.ok or status == 404:
            return reply
        if 300 <= status < 400:
            target = without_secrets(answer.headers.get("Location", "?"))
            raise ShopError(Problem.of("apply.redirect", address=shop_words(target)))
        message = self._message_in(answer)
        if status in (401, 403):
            raise ShopError(Problem.of("apply.key_refused", message=message))
        raise ShopError(Problem.of("apply.shop_error", message=message), is_refusal=status < 500)

    def _message_in(self, answer: ServiceAnswer) -> str:
        """Give the status and the shop's own words, without our key if it quotes that."""
        body = Reply("", answer.headers, answer.body).json_if_any()
        words = text_at(body, "message") or text_at(body, "errors") or text_at(body, "error_description") or ""
        for part in self.key.split(":"):
            if len(part) >= _SHORTEST_HIDDEN:
                words = words.replace(part, "[secret]")
        return shop_words(f"HTTP {answer.status} {words}")
