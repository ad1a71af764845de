"""Where a request comes from."""

from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

Address = IPv4Address | IPv6Address


def client_address(request: HttpRequest) -> str:
    """The nearest address that is not a trusted proxy's; for IPv6 its /64, which one person commands."""
    address = _parse(request.META.get("REMOTE_ADDR", ""))
    # Each proxy appends the address that it heard from. Anything further left is the client's own claim.
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    while forwarded and _is_proxy(address) and (earlier := _parse(forwarded.pop())):
        address = earlier
    if isinstance(address, IPv6Address):
        return str(IPv6Network((int(address), 64), strict=False))
    return str(address or "unknown")


def _is_proxy(address: Address | None) -> bool:
    return address is not None and any(address in _network(proxy) for proxy in settings.TRUSTED_PROXIES)


@cache
def _network(text: str) -> IPv4Network | IPv6Network:
    return ip_network(text.strip(), strict=False)


def _parse(text: str) -> Address | None:
    text = text.strip()
    try:
        has_port = text.startswith("[") or text.count(":") == 1
        address = ip_address(urlsplit(f"//{text}").hostname or "" if has_port else text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
