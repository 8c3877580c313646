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
    """Tell whether an IP address is on the open internet."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        carried = _carried_ipv4(ip)
        if carried:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def _carried_ipv4(ip: IPv6Address) -> IPv4Address | None:
    """Give the IPv4 address that this one stands for, if it is of a kind that wraps one."""
    if ip in _NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour


@dataclass(frozen=True)
class AddressGuard:
    allow_private: bool = False
    resolve: Resolver = system_resolver

    def addresses(self, host: str, port: int) -> Sequence[str]:
        """Give the host's IP addresses, if we may connect to them. Use these very ones: a new look-up could differ."""
        addresses = self.resolve(host, port)
        for address in addresses:
            if not self.allow_private and not is_public(address):
                raise PrivateAddress(host, address)
        return addresses
