"""Addresses with passwords in them, as people type them: raw or percent-encoded."""

import re
from urllib.parse import quote, unquote

HIDDEN = "***"

_FULL_HOST = r"(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[\w:.%]+\])(?::\d+)?"
_STARTS_WITH_HOST = re.compile(rf"(?:{_FULL_HOST}|[\w-]*)[/?#]")
_UP_TO_FULL_HOST = re.compile(rf"(.*)@(?={_FULL_HOST}(?:[/?#]|$))", re.DOTALL)
_UP_TO_QUERY = re.compile(r"(?:[\w-]+:\d+|.*?@[^/]*)/[^?]*(?=\?[\w.-]+=)")
_ENCODED = re.compile(r"(?:[^%@/?#]|%[0-9a-fA-F]{2})*")
_SECRET_IN_PATH = re.compile(r"((?:pass|pwd|token|secret|key|auth)[a-z]*=).*", re.I | re.DOTALL)
_HARMLESS_FIELD = re.compile(r"(?:action|camera|channel|fps|resolution|subtype)=\w*", re.I)


def split_credentials(url: str) -> tuple[str, str, str]:
    """The address without credentials, then the user and password in plain text, or empty."""
    bare, user, password = _split_as_typed(url)
    return bare, _plain(user), _plain(password)


def with_credentials(url: str, user: str, password: str) -> str:
    """The address with this user and password, given in plain text, in place of any it had."""
    bare, _, _ = _split_as_typed(url)
    if not user and not password:
        return bare
    return bare.replace("://", f"://{quote(user, safe='')}:{quote(password, safe='')}@", 1)


def readings(url: str) -> list[str]:
    """What to connect to, likeliest first: the password `a%41` may mean `aA`, or itself."""
    both = with_credentials(*split_credentials(url)), with_credentials(*_split_as_typed(url))
    return list(dict.fromkeys(both))


def redact(url: str) -> str:
    """The address with every secret hidden, fit for a log or a reply."""
    if "://" not in url:  # A file's name, or an address that has lost a slash or its scheme.
        return _SECRET_IN_PATH.sub(rf"\1{HIDDEN}", re.sub(r":[^\\/].*@", f":{HIDDEN}@", url))
    bare, user, password = _split_as_typed(url)
    path, mark, query = bare.partition("?")
    fields = "&".join(map(_redact_field, query.split("&")))
    shown, hid_the_rest = _SECRET_IN_PATH.subn(rf"\1{HIDDEN}", path)
    shown += "" if hid_the_rest else mark + fields
    if password:
        return shown.replace("://", f"://{user}:{HIDDEN}@", 1)
    return shown.replace("://", f"://{HIDDEN}@", 1) if user else shown  # A lone user is a token.


def _redact_field(field: str) -> str:
    if not field or _HARMLESS_FIELD.fullmatch(field):
        return field
    name, equals, value = field.partition("=")
    return f"{name}{equals}{HIDDEN}" if value.strip("=") else HIDDEN


def _split_as_typed(url: str) -> tuple[str, str, str]:
    """A raw password may hold any delimiter, so it ends at the last @ that a host follows."""
    scheme, _, rest = url.partition("://")
    head = found[0] if (found := _UP_TO_QUERY.match(rest)) else rest
    if "@" not in head or _STARTS_WITH_HOST.match(head):
        return url, "", ""
    credentials = found[1] if (found := _UP_TO_FULL_HOST.match(head)) else head.rpartition("@")[0]
    user, _, password = credentials.partition(":")
    return f"{scheme}://{rest[len(credentials) + 1 :]}", user, password


def _plain(typed: str) -> str:
    """Undo percent-encoding, unless no encoder could have written this."""
    plain = unquote(typed)
    return plain if _ENCODED.fullmatch(typed) and "\ufffd" not in plain else typed
