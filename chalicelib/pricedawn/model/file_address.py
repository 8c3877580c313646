"""Where a file that the settings name is to be found."""

from dataclasses import dataclass
from enum import Enum, auto

from pricedawn.model.address import is_web_address


class AddressKind(Enum):
    FILE = auto()  # in the working folder, or in the stack's bucket: "catalog.csv"
    URL = auto()  # "https://aurora.example/feed.xml"
    S3 = auto()  # in another bucket: "s3://exports/catalog.csv"
    OWN_SHOP = auto()  # what the crawl reads from one of the sites: "site:aurora"


@dataclass(frozen=True, slots=True)
class FileAddress:
    kind: AddressKind
    target: str  # the file's name, the whole URL, "BUCKET/KEY", or the site's name

    @classmethod
    def of(cls, text: str) -> "FileAddress":
        """Read the address of a catalogue, a cost or sales file, or a price list, as the settings spell it."""
        if is_web_address(text):
            return cls(AddressKind.URL, text)
        if text.startswith("s3://"):
            return cls(AddressKind.S3, text.removeprefix("s3://"))
        if text.startswith("site:"):
            return cls(AddressKind.OWN_SHOP, text.removeprefix("site:").strip())
        return cls(AddressKind.FILE, text)

    @property
    def is_file(self) -> bool:
        return self.kind is AddressKind.FILE

    @property
    def is_own_shop(self) -> bool:
        return self.kind is AddressKind.OWN_SHOP
