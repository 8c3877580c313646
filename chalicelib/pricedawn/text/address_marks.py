"""Session ids and tracking marks: the parts of an address that tell visitors apart, and not pages."""

import re

_SESSION_NAMES = (
    r"\w*sess(?:ion)?[_-]?id\w*|phpsess\w*|oscsid|oscadminid|zenid|xtcsid|modsid|force_sid|___sid|cfid|cftoken|_sid"
)
_TRACKING_NAMES = (
    r"(?:utm|mtm|hsa|gad|pr_rec)_\w+|gclid|gclsrc|dclid|gbraid|wbraid|srsltid|fbclid|msclkid|ttclid|twclid|yclid"
    r"|igshid|mc_cid|mc_eid|mkt_tok|_ga|_gl|_hsenc|_hsmi|_kx|_pos|_ss|_psq|_fid|pr_prod_strat|pr_ref_pid|pr_seq"
    r"|pk_(?:campaign|cpn|cid|content|keyword|kwd|medium|source|vid)"  # any other "pk_" may be a product's primary key
)
_MARK_NAME = re.compile(f"{_SESSION_NAMES}|{_TRACKING_NAMES}", re.IGNORECASE)
# A short value under one of these names may select a product or a size, so only a long token is a mark.
_TOKEN_UNDER_A_VAGUE_NAME = re.compile(r"(?:sid|sess|session|\w+_session|s_id|xid)=[\w%,.-]{20,}", re.IGNORECASE)
_IN_PATH = re.compile(
    rf";(?:{_SESSION_NAMES}|sid)=[^/;]*"  # Java's servers
    r"|/\((?:[A-Z]\([\w-]+\))+\)(?=/)",  # ASP.NET's "/(S(token))/"
    re.IGNORECASE,
)


def without_marks(url: str) -> str:
    """Give a clean address without its session ids and tracking marks. All else keeps its order and spelling."""
    if "?" not in url and ";" not in url and "(" not in url:
        return url
    path, separator, query = url.partition("?")
    path = _IN_PATH.sub("", path)
    kept = [parameter for parameter in query.split("&") if not _is_a_mark(parameter)]
    if not kept:
        return path
    return path + separator + "&".join(kept)


def _is_a_mark(parameter: str) -> bool:
    name = parameter.partition("=")[0]
    return bool(_MARK_NAME.fullmatch(name) or _TOKEN_UNDER_A_VAGUE_NAME.fullmatch(parameter))
