"""Times a mail from its bytes to the reply's arrival at an SMTP server on loopback. speed.py runs this.

The poller hands each mail to the same `Intake.take`. Its wait for the next poll, and its fetch, are left out.
"""

import gc
import queue
import random
import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from email.message import EmailMessage
from email.utils import make_msgid
from io import BytesIO
from itertools import islice
from pathlib import Path
from textwrap import fill, indent
from typing import Any

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from PIL import Image
from speed_common import SHOP, Row, copy_of, tickets_of

from support_bot import Desk, Shop
from support_bot.connectors import running
from support_bot.mail.intake import Intake

MAILS = 15
QUOTED_MAILS = 40
# A phone's 12 megapixels.
PHOTO = (4032, 3024)


def mail(data: Path) -> Iterator[Row]:
    folder, photo = copy_of(SHOP), make_photo()
    tickets = [ticket for ticket in tickets_of(SHOP) if ticket.get("customer")]
    thread = quoted_thread([ticket["messages"][0] for ticket in tickets[:QUOTED_MAILS]])
    with smtp_server() as (url, replies):
        with (folder / "shop.toml").open("a", encoding="utf-8") as settings:
            settings.write(f'\n[email]\nurl = "{url}"\nreplies_per_day = 1000\n')
        with closing(Desk(Shop.open(folder), None)) as desk, running(desk.executor):
            intake, unused = Intake(desk), iter(tickets)
            # As the commands do, once they have loaded.
            gc.freeze()

            def answered(raw: bytes) -> float:
                began = time.perf_counter()
                outcome = intake.take(raw)
                assert outcome.startswith("Answered"), outcome
                replies.get(timeout=60)
                return (time.perf_counter() - began) * 1000

            answered(compose(next(unused), thread, photo))
            short = [compose(ticket) for ticket in islice(unused, MAILS)]
            ms = statistics.median(map(answered, short))
            yield Row("A short mail, until its reply is sent", f"{ms:.0f} ms", "250 ms", ms <= 250)
            large = [compose(ticket, thread, photo) for ticket in islice(unused, MAILS)]
            ms = statistics.median(map(answered, large))
            name = f"The same with {QUOTED_MAILS} quoted mails and a photo ({len(large[0]) / 1e6:.1f} MB)"
            yield Row(name, f"{ms:.0f} ms", "1000 ms", ms <= 1000)


@contextmanager
def smtp_server() -> Iterator[tuple[str, queue.Queue[object]]]:
    """Gives its URL, and the queue that its mail arrives in."""
    arrived: queue.Queue[object] = queue.Queue()

    class Handler(Message):
        def handle_message(self, message: object) -> None:
            arrived.put(message)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Handler(), "127.0.0.1", port)
    server.start()
    try:
        yield f"smtp://127.0.0.1:{port}", arrived
    finally:
        server.stop()


def compose(ticket: dict[str, Any], thread: str = "", photo: bytes = b"") -> bytes:
    message = EmailMessage()
    message["From"], message["To"] = ticket["customer"], "support@localhost"
    message["Subject"], message["Message-ID"] = "Hello", make_msgid(domain="example.com")
    message.set_content(f"{ticket['messages'][0]}\n\n{thread}")
    if photo:
        message.add_attachment(photo, "image", "jpeg", filename="IMG_0001.jpg")
    return bytes(message)


def quoted_thread(texts: list[str]) -> str:
    """Each mail quotes all those before it."""
    thread = ""
    for text in texts:
        quoted = indent(f"{fill(' '.join([text] * 5))}\n\n{thread}", "> ", lambda _: True)
        thread = f"On Mon, 4 Jan 2027 at 09:30, Pat <pat@example.com> wrote:\n{quoted}"
    return thread


def make_photo() -> bytes:
    """Enlarged noise, which compresses about as well as a photo does."""
    size = (PHOTO[0] // 6, PHOTO[1] // 6)
    noise = Image.frombytes("RGB", size, random.Random(0).randbytes(size[0] * size[1] * 3))
    noise.resize(PHOTO).save(file := BytesIO(), "JPEG", quality=80)
    return file.getvalue()
