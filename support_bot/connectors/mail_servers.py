"""Signed-in sessions with the shop's SMTP and IMAP servers, by password or by Microsoft 365's OAuth."""

import imaplib
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from support_bot.config.connectors import LOOPBACK, EmailSettings
from support_bot.connectors.failures import Refused, Unavailable
from support_bot.connectors.service import Service
from support_bot.errors import ConfigError

if TYPE_CHECKING:
    from imap_tools import BaseMailBox

MICROSOFT_SCOPE = "https://outlook.office365.com/.default"
# For servers that do not mark the folder of sent mail.
SENT_FOLDERS = ("sent", "sent items", "sent messages", "inbox.sent")


class MailServers:
    def __init__(self, service: Service, settings: EmailSettings) -> None:
        self._settings = settings
        self._service = service
        self.user = service.environment.get("SMTP_USERNAME", "")
        if settings.microsoft_tenant:
            self.user = self.user or settings.sender or service.secret("SMTP_USERNAME")
            self._client = service.secret("MICROSOFT_CLIENT_ID"), service.secret("MICROSOFT_CLIENT_SECRET")
        else:
            self._password = self.user and service.secret("SMTP_PASSWORD")
        self.imap_user = service.environment.get("IMAP_USERNAME") or self.user

    @contextmanager
    def smtp(self) -> Iterator[smtplib.SMTP]:
        url, timeout = urlsplit(self._settings.url), self._settings.timeout_seconds
        host = url.hostname or ""
        try:
            if url.scheme == "smtps":
                server: smtplib.SMTP = smtplib.SMTP_SSL(
                    host, url.port or 465, timeout=timeout, context=ssl.create_default_context()
                )
            else:
                server = smtplib.SMTP(host, url.port or 587, timeout=timeout)
            with closing(server):
                if url.scheme == "smtp" and host not in LOOPBACK:
                    server.starttls(context=ssl.create_default_context())
                self._sign_in_to_smtp(server)
                yield server
                # The mail has been accepted, however the goodbye goes.
                with suppress(OSError):
                    server.quit()
        except OSError as error:
            raise self._smtp_failure(error) from error

    @contextmanager
    def imap(self) -> Iterator["BaseMailBox"]:
        from imap_tools import ImapToolsError, MailboxLoginError, MailboxStarttlsError

        try:
            mailbox = self._connect_to_imap()
            try:
                self._sign_in_to_imap(mailbox)
                yield mailbox
            finally:
                with suppress(OSError, imaplib.IMAP4.error):
                    mailbox.client.logout()
        except (ssl.SSLCertVerificationError, MailboxStarttlsError) as error:
            raise Refused("The mailbox's server lacks trusted TLS.") from error
        except MailboxLoginError as error:
            raise Refused(f"The mailbox refused the sign-in. {self._hint('IMAP')}") from error
        except (OSError, imaplib.IMAP4.error, ImapToolsError) as error:
            raise Unavailable(f"The mailbox did not answer ({type(error).__name__}).") from error

    def folders(self, mailbox: "BaseMailBox") -> tuple[str, str]:
        """The folder that customers' mail arrives in, and the one that holds what staff send."""
        flags = {folder.name: folder.flags for folder in mailbox.folder.list()}
        marked = [name for name in flags if "\\Sent" in flags[name]]
        usual = [name for name in flags if name.lower() in SENT_FOLDERS]
        inbox, sent = self._settings.folder, self._settings.sent_folder or [*marked, *usual, "Sent"][0]
        for key, name in (("folder", inbox), ("sent_folder", sent)):
            if name not in flags and name.upper() != "INBOX":
                raise ConfigError(f'The mailbox has no folder "{name}". Set {key} under [email].')
        return inbox, sent

    def _connect_to_imap(self) -> "BaseMailBox":
        from imap_tools import MailBox, MailBoxStartTls, MailBoxUnencrypted

        url, timeout = urlsplit(self._settings.mailbox or ""), self._settings.timeout_seconds
        host = url.hostname or ""
        if url.scheme == "imaps":
            return MailBox(host, url.port or 993, timeout, ssl_context=ssl.create_default_context())
        if host in LOOPBACK:
            return MailBoxUnencrypted(host, url.port or 143, timeout)
        return MailBoxStartTls(host, url.port or 143, timeout, ssl_context=ssl.create_default_context())

    def _sign_in_to_smtp(self, server: smtplib.SMTP) -> None:
        if self._settings.microsoft_tenant:
            credentials = f"user={self.user}\x01auth=Bearer {self._token()}\x01\x01"
            server.ehlo()
            # A challenge reports a failure, and takes an empty answer.
            server.auth("XOAUTH2", lambda challenge=None: "" if challenge else credentials)
        elif self.user:
            server.login(self.user, self._password)

    def _sign_in_to_imap(self, mailbox: "BaseMailBox") -> None:
        user = self.imap_user
        if self._settings.microsoft_tenant:
            try:
                mailbox.xoauth2(user, self._token(), initial_folder=None)
            except imaplib.IMAP4.abort:
                raise
            except imaplib.IMAP4.error as error:
                raise Refused(f"The mailbox refused the sign-in. {self._hint('IMAP')}") from error
        else:
            password = self._service.secret("IMAP_PASSWORD", "SMTP_PASSWORD")
            mailbox.login(user or self._service.secret("IMAP_USERNAME"), password, initial_folder=None)

    def _token(self) -> str:
        tenant, timeout = self._settings.microsoft_tenant, self._settings.timeout_seconds
        try:
            answer = _microsoft(tenant, *self._client, timeout).acquire_token_for_client([MICROSOFT_SCOPE])
        except ValueError as error:
            raise Unavailable("Microsoft gave no token. Check microsoft_tenant under [email].") from error
        if "access_token" in answer:
            return str(answer["access_token"])
        if answer.get("error") in ("temporarily_unavailable", "server_error"):
            raise Unavailable("Microsoft cannot give a token just now.")
        raise Refused(
            f"Microsoft gave no token ({answer.get('error')}). "
            "Check MICROSOFT_CLIENT_ID and MICROSOFT_CLIENT_SECRET."
        )

    def _hint(self, protocol: str) -> str:
        if self._settings.microsoft_tenant:
            permission = {"SMTP": "SMTP.SendAsApp", "IMAP": "IMAP.AccessAsApp"}[protocol]
            return f"Check that the app has {permission}, and rights to this mailbox."
        if (urlsplit(self._settings.url).hostname or "").endswith(".office365.com"):
            return "Microsoft 365 needs OAuth. Set microsoft_tenant under [email]."
        return f"Check {protocol}_USERNAME and {protocol}_PASSWORD."

    def _smtp_failure(self, error: OSError) -> Refused | Unavailable:
        """A server's own words may quote the address, so only its code is kept."""
        if isinstance(error, smtplib.SMTPNotSupportedError | ssl.SSLCertVerificationError):
            return Refused(
                "The mail server lacks trusted TLS, a way to sign in, or support for this address."
            )
        if isinstance(error, smtplib.SMTPRecipientsRefused):
            code = min(code for code, _ in error.recipients.values())
        elif isinstance(error, smtplib.SMTPResponseException):
            code = error.smtp_code
        else:
            return Unavailable(f"The mail server did not answer ({type(error).__name__}).")
        hint = f" {self._hint('SMTP')}" if code in (530, 535) else ""
        return (Refused if code >= 500 else Unavailable)(f"The mail server answered {code}.{hint}")


@cache
def _microsoft(tenant: str, client: str, secret: str, timeout: float) -> Any:
    """Kept, as it holds each token until that expires."""
    from msal import ConfidentialClientApplication  # type: ignore[import-untyped]

    authority = f"https://login.microsoftonline.com/{tenant}"
    return ConfidentialClientApplication(
        client, secret, authority=authority, timeout=timeout, instance_discovery=False
    )
