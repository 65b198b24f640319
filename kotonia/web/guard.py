"""Which addresses may be contacted."""

import contextlib
import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from kotonia.errors import WebError

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Sequence[str]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python calls these global, in some versions or in all. The last is Azure's metadata service.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "168.63.129.16/32")))


def system_resolver(host: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def allowed_addresses(host: str, private_hosts: Sequence[str], resolver: Resolver) -> list[Address]:
    """The addresses to connect to. One bad address refuses the name, whatever its others are."""
    addresses = [_unwrapped(address) for address in _resolve(host, resolver)]
    if host.rstrip(".") not in private_hosts:
        for address in addresses:
            if not (is_public(address) or _listed(address, private_hosts)):
                raise WebError(f"{address} is not a public address; to allow it, list it in web.private_hosts")
    return list(dict.fromkeys(addresses))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


def _resolve(host: str, resolver: Resolver) -> list[Address]:
    with contextlib.suppress(ValueError):
        return [ip_address(host)]
    with contextlib.suppress(OSError):  # 0x7f.1, 2130706433 and 0177.0.0.1 are addresses too
        return [IPv4Address(socket.inet_aton(host.rstrip(".")))]
    with contextlib.suppress(OSError, UnicodeError):
        if addresses := resolver(host):
            return [ip_address(address) for address in addresses]
    raise WebError("the host name does not resolve; check its spelling and the connection")


def _unwrapped(address: Address) -> Address:
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def _listed(address: Address, private_hosts: Sequence[str]) -> bool:
    for entry in private_hosts:
        with contextlib.suppress(ValueError):  # the entry is a name
            if address in ip_network(entry, strict=False):
                return True
    return False
