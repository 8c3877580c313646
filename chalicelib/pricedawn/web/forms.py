"""The fields and files of a submitted form."""

from dataclasses import dataclass, field
from email.parser import HeaderParser
from email.utils import collapse_rfc2231_value
from urllib.parse import parse_qsl

from pricedawn.web.messages import Request

SMALL_FORM_BYTES = 20_000
_MOST_FIELDS = 20


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


@dataclass(frozen=True)
class Form:
    fields: dict[str, str] = field(default_factory=dict)
    upload: Upload | None = None

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")


def read_form(request: Request) -> Form:
    """A form that is malformed or cut short comes out empty: half a catalogue must not pass for a whole one."""
    kind = HeaderParser().parsestr(f"Content-Type: {request.header('content-type')}")
    if kind.get_content_type() != "multipart/form-data":
        return Form(dict(parse_qsl(request.body[:SMALL_FORM_BYTES].decode(errors="replace"))))
    _, *parts = (b"\r\n" + request.body).split(f"\r\n--{kind.get_boundary()}".encode(), _MOST_FIELDS)
    if not parts or not parts.pop().startswith(b"--"):
        return Form()
    fields, upload = {}, None
    for part in parts:
        head, _, content = part.partition(b"\r\n\r\n")
        headers = HeaderParser().parsestr(head[:SMALL_FORM_BYTES].decode(errors="replace").lstrip())
        if file_name := headers.get_filename():
            upload = Upload(file_name, content)
        elif name := headers.get_param("name", header="content-disposition"):
            fields[collapse_rfc2231_value(name)] = content[:SMALL_FORM_BYTES].decode(errors="replace")
    return Form(fields, upload)
