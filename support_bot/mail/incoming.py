"""Reads a mail's bytes. Whatever they hold, that is quick and raises nothing."""

import hashlib
import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from email.message import EmailMessage, Message
from email.parser import BytesHeaderParser
from email.policy import default
from email.utils import getaddresses
from functools import lru_cache
from typing import Any, Literal

from support_bot.domain.text import mask_cards, printable
from support_bot.errors import InputError
from support_bot.mail.words import new_words, text_of_html
from support_bot.store.letters import REFERENCE

log = logging.getLogger(__name__)

MAX_BYTES = 20_000_000
HEAD_BYTES = 200_000
HEADER_CHARACTERS = 800
BODY_CHARACTERS = 50_000
MAX_TAGS = 5000
MAX_PARTS = 60
MAX_ANCESTORS = 20
# Parsing takes time for each line, boundary and part, so the bytes that mark them are counted first.
_MAX_MARKS = {
    b"\n": 400_000,
    b"\r": 400_000,
    b"\n--": 2000,
    b"content-type": MAX_PARTS * 2,
    b"multipart/": 20,
}

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_ADDRESS = re.compile(r"[\w.+'=&#/-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
# Beside a dot or an underscore, "mailer" or "bounce" is more likely part of a person's or a firm's name.
_NO_REPLY = re.compile(
    r"(?:.*[._+-])?(?:no|do[._-]?not)[._-]?reply(?:[._+-].*)?@|(?:.*[+-])?(?:mailer|bounces?)(?:[+-].*)?@"
)
_DAEMONS = ("mailer-daemon@", "postmaster@")
_LIST_HEADERS = ("list-id", "list-unsubscribe", "list-post")
_AUTOMATIC_HEADERS = ("x-autoreply", "x-autorespond")
_AUTOMATIC_SUBJECT = re.compile(
    r"(?:automatic reply|auto-?reply|auto|out of office(?: auto-?reply| re)?):", re.I
)

Kind = Literal["personal", "automatic", "list", "bounce"]


@dataclass
class Mail:
    # The same each time that this mail is read, from whichever folder.
    key: str = ""
    kind: Kind = "personal"
    # Empty unless From holds exactly one address.
    sender: str = ""
    reply_to: list[str] = field(default_factory=list)
    recipients: list[str] = field(default_factory=list)
    subject: str = ""
    message_id: str = ""
    # The Message-IDs of the mails before it, oldest first. The last is the one that it answers.
    ancestors: list[str] = field(default_factory=list)
    # The references of our letters that its body holds, topmost first.
    quoted_references: list[str] = field(default_factory=list)
    # Its new words. For a bounce, the status code.
    text: str = ""
    # Each is a name and its bytes.
    pictures: list[tuple[str, bytes]] = field(default_factory=list)
    other_files: int = 0
    # Why its body was not read.
    fault: str = ""


@lru_cache(maxsize=16)
def _parsed_header(name: str, value: str) -> Any:
    """Python's parser is slow on a long header, and would run again at each look-up."""
    return default.header_factory(name, value[:HEADER_CHARACTERS])


_POLICY = default.clone(header_factory=_parsed_header)


def read_mail(data: bytes, size: int = 0) -> Mail:
    """`size` is that of the whole mail, when `data` is only its start."""
    head = BytesHeaderParser().parsebytes(data[:HEAD_BYTES])
    mail, sender_name = _from_headers(head)
    try:
        if mail.kind == "bounce":
            _read_bounce(mail, data)
        else:
            _check_size(data, size or len(data))
            _read_body(mail, message_from_bytes(data, policy=_POLICY), sender_name)
    except InputError as error:
        mail.fault = str(error)
    except Exception as error:
        # Malformed mail makes Python's parser raise errors of many kinds.
        log.debug("A mail could not be parsed", exc_info=True)
        mail.fault = f"It is malformed ({type(error).__name__})."
    # Some programs give no Message-ID, and some give every mail the same one.
    identity = mail.message_id or _raw(head, "date")
    mail.key = digest(mail.sender, identity, mail.subject, mail.text, *mail.ancestors[-1:])
    return mail


def digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()


def _from_headers(head: Message) -> tuple[Mail, str]:
    """The mail without its body, and the names that its sender may sign with."""
    senders = _addresses(head, "from")
    sender = next(iter(senders)) if len(senders) == 1 else ""
    parents = _MESSAGE_ID.findall(_raw(head, "in-reply-to"))[:1]
    chain = [each for each in _MESSAGE_ID.findall(_raw(head, "references")) if each not in parents] + parents
    mail = Mail(
        sender=sender,
        reply_to=list(_addresses(head, "reply-to")),
        recipients=[*_addresses(head, "to"), *_addresses(head, "cc")],
        subject=mask_cards(_decoded(_raw(head, "subject")))[:200],
        message_id=next(iter(_MESSAGE_ID.findall(_raw(head, "message-id"))), ""),
        # The thread's first mail, and its latest ones.
        ancestors=chain[:1] + chain[1:][-MAX_ANCESTORS:],
    )
    mail.kind = _kind(head, mail)
    return mail, f"{_decoded(senders.get(sender, ''))} {sender.partition('@')[0]}"


def _kind(head: Message, mail: Mail) -> Kind:
    """Follows RFC 3834, and the habits of programs that do not."""
    content_type, precedence = _raw(head, "content-type").lower(), _raw(head, "precedence").lower()
    if "delivery-status" in content_type or "x-failed-recipients" in head or mail.sender.startswith(_DAEMONS):
        return "bounce"
    if precedence in ("list", "bulk", "junk") or any(name in head for name in _LIST_HEADERS):
        return "list"
    is_automatic = (
        not (_raw(head, "auto-submitted") or "no").lower().startswith("no")
        or any(name in head for name in _AUTOMATIC_HEADERS)
        or precedence == "auto_reply"
        or _raw(head, "return-path") == "<>"
        or content_type.startswith("multipart/report")
        or _AUTOMATIC_SUBJECT.match(mail.subject)
        or _NO_REPLY.match(mail.sender)
        # A letter from this bot or another like it, even if its other marks were lost on the way.
        or REFERENCE.search(mail.message_id)
    )
    return "automatic" if is_automatic else "personal"


def _check_size(data: bytes, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"It is larger than {MAX_BYTES / 1e6:g} MB.")
    lowered = data.lower()
    if any(lowered.count(mark) > most for mark, most in _MAX_MARKS.items()):
        raise InputError("It has too many parts or lines.")


def _read_bounce(mail: Mail, data: bytes) -> None:
    report = data[:HEAD_BYTES].decode("ascii", "replace")
    actions = {action.lower() for action in re.findall(r"(?im)^action: *(\w+)", report)}
    if actions and "failed" not in actions:
        # It reports a delay or a delivery.
        mail.kind = "automatic"
    mail.quoted_references = REFERENCE.findall(report)[: MAX_ANCESTORS * 3]
    mail.text = " ".join(re.findall(r"(?im)^status: *(\d\.\d{1,3}\.\d{1,3})", report)[:1])


def _read_body(mail: Mail, message: EmailMessage, sender_name: str) -> None:
    parts = list(message.walk())
    if len(parts) > MAX_PARTS:
        raise InputError(f"It has more than {MAX_PARTS} parts.")
    for part in parts:
        if part.get_content_maintype() == "image" or _is_named_as_picture(part):
            mail.pictures.append((part.get_filename() or "photo", part.get_content()))
        elif part.is_attachment():
            mail.other_files += 1
    body = message.get_body(("plain", "html"))
    content = body.get_content() if body else ""
    if not content.strip() and (body := message.get_body(("html",))):
        content = body.get_content()
    if body and body.get_content_subtype() == "plain":
        # Apple Mail splits the text round each picture.
        rest = [part for part in message.iter_parts() if part is not body and _is_inline_text(part)]
        content = "\n".join([content, *(part.get_content() for part in rest)])
    mail.quoted_references = REFERENCE.findall(content)[:MAX_ANCESTORS]
    if body and body.get_content_subtype() == "html":
        first_tags = "<".join(content.split("<", MAX_TAGS)[:MAX_TAGS])
        content = text_of_html(first_tags)
    mail.text = new_words(content[:BODY_CHARACTERS], sender_name)


def _is_inline_text(part: Message) -> bool:
    return part.get_content_type() == "text/plain" and part.get_content_disposition() != "attachment"


def _is_named_as_picture(part: Message) -> bool:
    is_untyped = part.get_content_type() == "application/octet-stream"
    return is_untyped and (part.get_filename() or "").lower().endswith((".jpg", ".jpeg", ".png", ".heic"))


def _raw(head: Message, name: str) -> str:
    values = " , ".join(value for key, value in head.raw_items() if key.lower() == name)
    return " ".join(values.encode(errors="surrogateescape").decode(errors="replace").split())


def _decoded(value: str) -> str:
    with suppress(ValueError, LookupError):
        value = str(_parsed_header("subject", value))
    return " ".join(printable(value).split())


def _addresses(head: Message, name: str) -> dict[str, str]:
    """Each address, with its display name."""
    with suppress(RecursionError):
        found = getaddresses([_raw(head, name)[:HEADER_CHARACTERS]])
        return {address.lower(): shown for shown, address in found if _ADDRESS.fullmatch(address)}
    return {}
