"""[matching]: how products find their offers."""

from typing import Literal

from pydantic import Field, field_validator

from pricedawn.settings.fields import Section, Text, WebAddress

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class RerankerSettings(Section):
    provider: Literal["gemini"]
    model: str = Field(default="gemini-3.5-flash-lite", pattern=r"^[\w.-]+$")
    secret: Text = "GEMINI_API_KEY"  # the name of the secret that holds the key
    url: WebAddress = "https://generativelanguage.googleapis.com"
    max_requests: int = Field(default=10, ge=1, le=1000)  # in a night
    batch_size: int = Field(default=50, ge=1, le=200)


class MatchingSettings(Section):
    # These two have no effect. They are accepted so that older settings files still open.
    embeddings: bool = True
    model: Text = DEFAULT_MODEL
    threshold: float | None = Field(default=None, gt=0, lt=1)  # None for the matcher's own
    reranker: RerankerSettings | None = None

    @field_validator("reranker", mode="before")
    @classmethod
    def _bare_provider(cls, value: object) -> object:
        return {"provider": value} if isinstance(value, str) else value
