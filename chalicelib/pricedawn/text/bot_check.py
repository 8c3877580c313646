"""Recognise a page that asks whether we are a robot."""

import re

# Ordinary pages load the same vendors' scripts and may hold a captcha in a form, so only what is peculiar to an
# interstitial counts: its title, or a marker in a page too small to be anything else.
_SMALL_PAGE = 40_000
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
    title = _TITLE.search(page, 0, 200_000)
    titled = title is not None and _CHALLENGE_TITLE.fullmatch(title[1].decode(errors="replace").strip())
    if not titled and not (len(page) < _SMALL_PAGE and _MARKER.search(page)):
        return False
    return not _FOR_SALE.search(page)
