"""Keep requests off private networks, wherever a shop's DNS or redirects point."""

import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pricedawn.fetch.errors import PrivateAddress

Resolver = Callable[[str, int], Sequence[str]]

_NAT64 = ip_network("64:ff9b::/96")


def system_resolver(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


@lru_cache(maxsize=1024)
def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        carried = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if carried:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


@dataclass(frozen=True)
class AddressGuard:
    allow_private: bool = False
    resolve: Resolver = system_resolver

    def addresses(self, host: str, port: int) -> Sequence[str]:
        """Where we may connect. Use these very addresses: a second look-up could answer otherwise."""
        addresses = self.resolve(host, port)
        private = next((address for address in addresses if not is_public(address)), None)
        if private and not self.allow_private:
            raise PrivateAddress(host, private)
        return addresses
