"""Recognise a page that asks whether we are a robot."""

import re

# Ordinary pages load the same vendors' scripts and may hold a captcha in a form, so only what is peculiar to an
# interstitial counts: its title, or a marker in a page too small to be anything else.
_SMALL_PAGE = 40_000  # bytes
_TITLE_WITHIN = 200_000  # bytes
_TITLE = re.compile(rb"<title[^>]{0,200}>\s*([^<]{0,120})<", re.IGNORECASE)
_CHALLENGE_TITLE = re.compile(
    r"(just a moment|un momento|um momento|attention required!? \| cloudflare|robot or human|robot check"
    r"|are you a (?:human|robot)|(?:please )?verify (?:that )?you are (?:a )?human|human verification"
    r"|bot verification|pardon our interruption|access to this page has been denied|access denied"
    r"|acceso denegado|checking your browser.*|vercel security checkpoint|ddos-guard|captcha"
    r"|verifying your connection|radware (?:bot manager )?captcha(?: page)?|sucuri website firewall.*)\W*",
    re.IGNORECASE,
)
_MARKER = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com/captcha|ct\.captcha-delivery\.com"
    rb"|id=[\"']px-captcha|/errors/validateCaptcha|Incapsula incident ID|window\.gokuProps|/\.well-known/sgcaptcha"
)
# A product may be called "Access Denied", and a small product page may carry a vendor's captcha for its forms.
_FOR_SALE = re.compile(rb"""schema\.org/(?:Product|Offer)|"@type"\s?:\s?"Product|:price:amount|add[-_]to[-_]cart""")


def is_bot_check(page: bytes) -> bool:
    """Tell whether the page is a challenge that stands in for the one that we asked for."""
    if not _has_challenge_title(page) and not _has_challenge_marker(page):
        return False
    return not _FOR_SALE.search(page)


def _has_challenge_title(page: bytes) -> bool:
    title = _TITLE.search(page, 0, _TITLE_WITHIN)
    if not title:
        return False
    return bool(_CHALLENGE_TITLE.fullmatch(title[1].decode(errors="replace").strip()))


def _has_challenge_marker(page: bytes) -> bool:
    return len(page) < _SMALL_PAGE and bool(_MARKER.search(page))
