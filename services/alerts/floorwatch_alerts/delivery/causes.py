"""Why a message did not go, in our own words: a library's may quote the address."""

import os
from smtplib import SMTPRecipientsRefused, SMTPResponseException
from socket import gaierror
from ssl import SSLCertVerificationError, SSLError

from floorwatch_common.errors import UserError

NO_ANSWER = "no answer in time"
KNOWN = {
    SSLCertVerificationError: "its certificate is not trusted",
    SSLError: "TLS failed; check the scheme and port",
    gaierror: "its host name was not found",
    TimeoutError: NO_ANSWER,
    SMTPRecipientsRefused: "the mail server refused the address",
}


class Undelivered(Exception):
    """Its text is shown to viewers and logged, so it holds no part of a secret."""


class Gone(Undelivered):
    """The recipient has asked for no more messages."""


def cause_of(error: BaseException) -> str:
    if isinstance(error, Undelivered | UserError):
        return str(error)
    for kind, cause in KNOWN.items():
        if isinstance(error, kind):
            return cause
    if isinstance(error, SMTPResponseException):
        return f"the mail server answered {error.smtp_code}"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return os.strerror(error.errno).lower()
    inner = error.__cause__ or error.__context__
    return cause_of(inner) if inner else f"failed with {type(error).__name__}"


def answered(status: int) -> str:
    hint = "; redirects are not followed, so give the final address" if status // 100 == 3 else ""
    return f"it answered HTTP {status}{hint}"
