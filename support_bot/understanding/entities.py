"""Picks emails, order numbers, references and amounts out of a message, by their shape."""

import re
from decimal import Decimal
from functools import lru_cache

from support_bot.understanding.slots.addresses import NAMES_A_POSTCODE, match_address
from support_bot.understanding.vocabulary import WORDS

MAX_ORDERS = 5
_MOST_CODES = 50
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}", re.I)
_SHOPS_MAILBOX = re.compile(r"(?:orders?|support|help|info|sales|shop|store|hello|.*no.?t?.?reply)@")
_PHONE = re.compile(r"(?<![\w-])\+?\(?\d[\d ().-]{6,18}\d(?![\w-])")
_REFERENCE = re.compile(r"\b(?:TKT|ACT)-\w{8}\b", re.I)
_FIGURE = r"\d{1,9}(?:,\d{3})*(?:\.\d{1,2})?"
_MONEY = rf"[$€£] ?({_FIGURE})|\b({_FIGURE}) ?(?:[$€£]|dollars?|bucks|euros?|pounds?|quid|usd|eur|gbp)"
_UNITS = "|".join(
    WORDS["units"] - {"in", "am", "size"}
    | {"lbs", "watts?", "litres?", "liters?", "miles", "km", "pieces?", "pcs"}
)
_OTHER_FIGURES = re.compile(
    rf"https?://\S+|{_MONEY}|\b\d+\.\d\d\b|\*[ .-]*\d{{4}}|{_REFERENCE.pattern}"
    rf"|(?<![\w#-])\d+ ?(?:{_UNITS})\b(?!['’])"
    r"|\b(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d\b|\b[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)?\d\d\b"
    r"|, (?-i:[A-Z]{2}) \d{5}(?:-\d{4})?\b|\b(?:in|since) (?:\w+ )?(?:19|20)\d\d\b"
    r"|\b\d{3}[-. ]\d{3}[-. ]\d{4}\b|\b(?:error|code|zip|postcode|ending(?: in)?|model|pin|sku)\W{1,3}\w+",
    re.I,
)
_ZIP = re.compile(r"(?<![\w#-])(?<!order )(?<!number )(?<!\bon )(?<!\bfor )\d{5}(?:-\d{4})?\b", re.I)
_ANOTHER_COUNT = re.compile(r"\b\d\d?,? (?:not|instead of) \d\d?\b", re.I)
# As in "the 2500 sheet pack".
_A_PRODUCTS_FIGURE = re.compile(r"\b(?:the|an?) \d+ (?!order|one\b)(?=[a-z])", re.I)
_CODE = re.compile(
    r"(?P<cue>\b(?:order|ord|cancel|return|number)\b(?: (?:number|num|no|id|ref))?(?: is| was)?[ :.]{1,3})?"
    r"(?P<code>(?:# ?)?\b[a-z0-9]+(?:[-_][a-z0-9]+)*)",
    re.I,
)
# As UPS, the postal services and the larger carriers write them, or with a prefix that says so.
_TRACKING = re.compile(r"1Z\w{16}|[A-Z]{2}\d{9}[A-Z]{2}|\d{20,}|(?:TRK|TRACK)[\w-]+", re.I)
_QUESTION = re.compile(
    r"\?|^\W*(?:(?:hi|hello|hey|and|also|so|but|ok|okay|btw|wait|thanks|great|perfect|cool|nice)\W+)*"
    r"(?!do (?:it|that)\b|what a\b)(?:(?:how|what|when|where|who)s?|which|why|have (?:you|u)|"
    r"(?:is|are|do|does|did|can|could|will|would|may|should) "
    r"(?:i|we|you|u|it|they|there|the|my|your|this|that|these|those|a|an))\b",
    re.I,
)
# The words that may stand beside a number or an email without asking for anything.
_AROUND_A_DETAIL = WORDS["common"].union(
    ("s", "email", "e", "mail", "address", "number", "ord", "id", "oh", "oops", "sure", "typo", "try"),
    ("used", "under", "meant", "reach", "actually"),
) - {"cancel", "return", "refund", "change", "where", "broken", "back", "sent", "what"}


def find_email(text: str) -> str:
    """A pasted receipt holds the shop's address too, and a correction holds the wrong one."""
    text = re.sub(rf"\b(?:not|instead of) {_EMAIL.pattern}", " ", text, flags=re.I)
    found = (email.lower().lstrip("'.") for email in _EMAIL.findall(text))
    return min(found, key=lambda email: bool(_SHOPS_MAILBOX.match(email)), default="")


def find_contact(text: str) -> str:
    phone = _PHONE.search(text)
    return find_email(text) or (phone[0] if phone and sum(map(str.isdigit, phone[0])) >= 7 else "")


def find_reference(text: str) -> str:
    """The id of one of the bot's own actions or tickets."""
    found = _REFERENCE.search(text)
    return found[0].upper() if found else ""


# Several readers ask for the same message.
@lru_cache(maxsize=128)
def without_other_figures(text: str) -> str:
    """Leaves out emails, addresses, amounts, dates and measures, none of which is an order number."""
    address = match_address(text, None)
    if not (address or _EMAIL.search(text)) and NAMES_A_POSTCODE.search(text):
        text = _ZIP.sub(" ; ", text)
    text = " ".join(text.split()).replace(address.text, " ; ") if address and address.street else text
    return _OTHER_FIGURES.sub(" ; ", _EMAIL.sub(" ; ", re.sub("[‐-–]", "-", text)))


def find_orders(text: str, *, is_expected: bool = False) -> list[str]:
    """Order numbers in any shop's style. Only those shaped like the likeliest one are kept."""
    is_expected = is_expected or is_bare(text) or bool(_EMAIL.search(text))
    text = without_other_figures(text)
    text = text if is_expected else _A_PRODUCTS_FIGURE.sub(" ; ", text)
    found = [
        (rank, match["code"].replace(" ", "").upper())
        for match in _CODE.finditer(text)
        if (rank := _likelihood(match["code"], is_cued=bool(match["cue"]), is_expected=is_expected))
    ]
    if not found:
        return []
    found = [each for each in found[:_MOST_CODES] if not is_tracking_number(each[1], text)] or found
    likeliest = max(found, key=lambda candidate: candidate[0])[1]
    alike = [code for _, code in found if _digits(code) == _digits(likeliest)]
    return list(dict.fromkeys(alike))[:MAX_ORDERS]


def is_tracking_number(code: str, text: str) -> bool:
    """By its shape, or by what the text calls it. "Tracking number for 1001" names an order."""
    if re.search(rf"\border(?: number| no| id)?(?: is)?\W+{re.escape(code)}", text, re.I):
        return False
    called = rf"\btracking (?:number|no|code|id|ref\w*)(?: is)?\W+{re.escape(code)}"
    return bool(_TRACKING.fullmatch(code) or (_digits(code) >= 8 and re.search(called, text, re.I)))


def find_amount(text: str) -> Decimal | None:
    """The sum that the customer asks to get back, as opposed to one that they only mention."""
    asked = re.search(
        rf"\b(?:refund|give|send|credit)(?: (?:me|of|just|only|back))* (?:{_MONEY})"
        rf"|(?:{_MONEY}) (?:partial )?(?:refund|back)\b",
        text,
        re.I,
    )
    return Decimal(next(filter(None, asked.groups())).replace(",", "")) if asked else None


def is_bare(text: str) -> bool:
    """Whether a message is only an order number, a way to reach the customer, or a figure."""
    if len(text) > 200 or not re.search(r"[\d@]", text) or _ANOTHER_COUNT.search(text):
        return False
    rest = re.findall(r"[^\W\d]+", re.sub(r"[\w#-]*\d[\w-]*", " ", _EMAIL.sub(" ", text.lower())))
    return _AROUND_A_DETAIL.issuperset(rest)


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def _likelihood(code: str, *, is_cued: bool, is_expected: bool) -> int:
    """How much it looks like an order number, from 0 for not at all to 3."""
    digits = _digits(code)
    if len(code) > 32 or digits < 3 or re.fullmatch(r"[\d-]+[a-z]+|\d\d[x/]\d\d", code, re.I):
        return 0
    if is_cued or code.lower().startswith(("#", "ord")):
        return 3
    if not is_expected and (digits < 4 or re.fullmatch(r"(?:19|20)\d\d", code)):
        return 0
    return 1 if code.isdigit() else 2


def _digits(code: str) -> int:
    return sum(map(str.isdigit, code))


def without_details(text: str) -> str:
    """Leaves out emails, and puts "my order" for each order number."""
    for number in find_orders(text):
        text = re.sub(
            rf"(?:my )?(?:order (?:number |no\.? )?)?{re.escape(number)}", "my order", text, flags=re.I
        )
    return _EMAIL.sub("", text).strip(" ,") or text
