"""Reads a yes by rule. Consent moves money, so it never rests on a score."""

import re

from support_bot.domain.orders import order_digits, order_key
from support_bot.domain.records import Action
from support_bot.understanding.vocabulary import WORDS

MOST_WORDS = 16
_YES = re.compile(
    r"\b(?:y|yh|ye[sapht]?|right you are|yah?|yes+|yeah+|yup+|yess*ir|aye|sure|absolutely|definitely"
    r"|certainly|of course|correct|"
    r"confirm(?:ed)?|agreed?|go ahead|go on|go for it|spot on|affirmative|(?:fire|work) away|crack on|"
    r"(?:please )?do (?:it|that|so)|please do|proceed|"
    r"that ?i?s (?:right|it|the one)|(?:that would|thatd) be \w+|that works|works for me|yes?p(?:ls|lease))\b"
)
# After the bot's terms these are a yes. After its answer to a question they may mean only "I see".
_WEAK_YES = re.compile(
    r"\b(?:ok|okay|okey|k|kk|alright|all right|(?:that ?i?s )?(?:fine|perfect|great|grand|lovely)|"
    r"(?:sounds|looks) (?:good|great|fine|right)|deal|please)\b"
)
_COURTESY = re.compile(
    r"\b(?:and )?(?:please|pls|plz|thanks?(?: you)?|thx|ty|ta|cheers|(?:very|so) much"
    r"|good|now|then|i do|sir|maam|madam|"
    r"kindly|mate|if you (?:would|could)$|"
    r"for (?:your|the) help|^actually|^oh(?= ;)|^no (?:problem|worries))\b"
)
_OPENING_YES = re.compile(rf"(?:(?:oh|um+|well|ok|okay) )*(?:{_YES.pattern}|ok(?:ay)? please\b)")
_TAKES_BACK = WORDS["hedges"] - {"and", "also", "plus", "just"}
_VERBS = {
    "cancel": "cancel refund",
    "return": "return refund",
    "refund": "refund",
    "replace": "replace",
    "exchange": "exchange swap change return",
    "edit_order": "change swap remove exchange refund",
    "change_address": "change update",
    "delete_account": "delete erase close",
}
_ANY_VERB = {verb for verbs in _VERBS.values() for verb in verbs.split()}
# A reason for the request, which is no doubt about it.
_NO_LONGER = re.compile(
    r"\bi (?:just )?(?:no longer|dont|do not) (?:need|want|use|like) (?:it|them|this"
    r"|that)\b(?! \w+ed\b| to\b)"
)
_NO = re.compile(
    r"(?!.*(?<!t) go ahead$)"
    r"(?:(?:actually|oh|um+|hmm+|wait|sorry|please|ok|okay) )*"
    r"(?:n|no+(?! (?:problem|worries|rush|idea|one|tracking|update))|nope|nah|naw|not (?:now|yet|really))\b"
)


def is_yes(text: str, action: Action | None = None, *, must_be_clear: bool = False) -> bool:
    """Whether the whole message is a yes, with at most a few plain words beside it."""
    rest = beside_a_yes(text, action, must_be_clear=must_be_clear)
    return rest is not None and len(rest) <= 1


def beside_a_yes(text: str, action: Action | None = None, *, must_be_clear: bool = False) -> list[str] | None:
    """The other words of a message that opens or ends with a yes. None if it does not, or holds any doubt.

    Repeating the action's own terms is no doubt. Another figure, or another action's verb, is.
    """
    if len(text) > 160 or re.search(r"[^\w\s,.!~:)'’$€£#👍🙂😊🙏✅-]|\.\.", text):
        return None
    verbs = _VERBS.get(action.kind, action.kind.replace("_", " ")).split() if action else []
    said = _plain(" ".join("it" if action and _restates(word, action) else word for word in text.split()))
    marked = _YES.sub(";", said)
    if not must_be_clear or ";" in marked:
        marked = _WEAK_YES.sub(";" if ";" in marked else ":", marked)
    words = _COURTESY.sub("", _NO_LONGER.sub("", marked)).replace(";  and", ";").replace("; and", ";").split()
    rest = [word for word in words if word not in (";", ":", "it", "the", "my", "order", *verbs)]
    doubts = (WORDS["hedges"] | _ANY_VERB) - set(verbs)
    if (
        not words
        or len(words) > MOST_WORDS
        or any(word in doubts or word.endswith("nt") or not word.isalpha() for word in rest)
    ):
        return None
    if ":" in words:
        return rest if not rest and said != "please" else None
    return rest if ";" in (words[0], words[-1]) or (";" in words and not rest) else None


def opens_with_yes(text: str) -> bool:
    """Whether it opens with a yes that the next word does not take back. Too little for an action's terms."""
    opening = _OPENING_YES.match(_plain(text))
    after = _COURTESY.sub("", opening.string[opening.end() :]).split() if opening else []
    return bool(opening) and _TAKES_BACK.isdisjoint(after[:1])


def opens_with_no(text: str) -> bool:
    return bool(_NO.match(_plain(text)))


def is_only_no(text: str) -> bool:
    return opens_with_no(text) and not _COURTESY.sub("", _NO.sub("", _plain(text), count=1)).strip()


def _restates(word: str, action: Action) -> bool:
    is_amount = action.amount is not None and word.strip("$€£,.!") == str(action.amount)
    return is_amount or (
        action.order is not None and order_key(word) in (order_key(action.order), order_digits(action.order))
    )


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text[:400].lower())))
