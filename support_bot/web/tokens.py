"""Who a customer is, and which conversation a token opens. No token is stored anywhere."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

import jwt
from fastapi.concurrency import run_in_threadpool

from support_bot.domain.text import printable
from support_bot.errors import IdentityError
from support_bot.shop.shop import Shop
from support_bot.web.snippet import SCHEME, snippet_secrets

# Sets the web's conversations apart from those begun elsewhere, which no token opens.
PREFIX = "web-"
_EXPIRED = "The customer token has expired."


@dataclass(frozen=True)
class Customer:
    """Someone whom the shop's site vouches for."""

    email: str
    seconds_left: float
    # Signs their conversations' tokens.
    key: str = field(repr=False)


class Tokens:
    """A guest's token is random, and the conversation is named by its hash, so it needs no secret.

    A signed-in customer's is signed. It ends with their sign-in, or when the secret behind that changes.
    """

    def __init__(self, shop: Shop, secret: str) -> None:
        self._shop = shop
        self._secret = secret

    def customer(self, customer_token: str) -> Customer:
        read = self._read_snippet_token if customer_token.startswith(SCHEME) else self._read_jwt
        email, expires, key = read(printable(customer_token))
        if not isinstance(email, str) or "@" not in email:
            raise IdentityError("The customer token's email is not an email address.")
        if expires <= time.time():
            raise IdentityError(_EXPIRED)
        return Customer(printable(email).strip().lower(), expires - time.time(), key)

    def for_guest(self) -> tuple[str, str]:
        """A new conversation's id, and its token."""
        token = secrets.token_urlsafe(32)
        return _named_by(token), token

    def for_customer(self, customer: Customer, conversation: str | None = None) -> tuple[str, str]:
        """A signed-in conversation's id, new if none is given, and a fresh token."""
        conversation = conversation or PREFIX + secrets.token_hex(16)
        seconds = min(customer.seconds_left, self._shop.settings.server.signed_in_hours * 3600)
        expires = int(self._shop.clock().timestamp() + seconds)
        return conversation, _signed(customer.key, conversation, str(expires))

    async def opens(self, token: str, conversation: str) -> bool:
        if _named_by(token) == conversation or self._is_signed_by(self._secret, token, conversation):
            return True
        snippet = await run_in_threadpool(snippet_secrets, self._shop)
        return snippet is not None and self._is_signed_by(snippet.server, token, conversation)

    def _is_signed_by(self, key: str, token: str, conversation: str) -> bool:
        expires = token.partition(".")[0]
        return (
            bool(key)
            and hmac.compare_digest(token.encode(), _signed(key, conversation, expires).encode())
            and int(expires) > self._shop.clock().timestamp()
        )

    def _read_jwt(self, token: str) -> tuple[object, float, str]:
        if not self._secret:
            raise IdentityError("Nobody can sign in, because SUPPORT_BOT_SECRET is not set.")
        try:
            claims = jwt.decode(
                token,
                jwt.Key.from_secret(self._secret, "HS256"),
                # Neither matters here, and a site's fast clock or numeric user id would fail them.
                options={"require": ["exp", "email"], "verify_iat": False, "verify_sub": False},
            )
            return claims["email"], float(claims["exp"]), self._secret
        except jwt.ExpiredSignatureError:
            raise IdentityError(_EXPIRED) from None
        except (jwt.PyJWTError, ValueError, OverflowError):
            raise IdentityError(
                "The customer token is not valid. It must be signed by HS256, with the claims email and exp."
            ) from None

    def _read_snippet_token(self, token: str) -> tuple[object, float, str]:
        signature, _, claim = token.removeprefix(SCHEME).partition(":")
        expires, _, email = claim.partition(":")
        snippet = snippet_secrets(self._shop)
        if not (
            snippet
            and hmac.compare_digest(signature.encode(), _signature(snippet.theme, claim).encode())
            and expires.isdecimal()
        ):
            raise IdentityError("The customer token is not valid. Paste the current snippet into the theme.")
        return unquote_plus(email), float(expires), snippet.server


def _signed(key: str, conversation: str, expires: str) -> str:
    # With its spaces, this text is never that of a JWT, which the same secret signs.
    return f"{expires}.{_signature(key, f'{conversation} until {expires}')}"


def _signature(key: str, text: str) -> str:
    return hmac.digest(key.encode(), text.encode(), "sha256").hex()


def _named_by(token: str) -> str:
    return PREFIX + hashlib.sha256(token.encode()).hexdigest()[:32]
