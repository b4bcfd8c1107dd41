"""`serve`: the chat page, the HTTP API and the staff console."""

import os
from contextlib import closing
from functools import partial
from typing import Annotated

import typer

from support_bot.cli.common import ShopOption
from support_bot.errors import ConfigError


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="Processes: up to one for each core.")] = 1,
    shop: ShopOption = None,
) -> None:
    """Serve the chat page, the HTTP API and the staff console."""
    # Turns already run side by side. Threads of NumPy's own would only spin on the cores that they need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from support_bot.cli.loading import open_desk
    from support_bot.llm.model_list import read_model_list
    from support_bot.shop.shop import Shop
    from support_bot.staff.members import DEMO_MEMBER, LINK_MINUTES, Members

    # A fault in the settings, the database or the model list is told once, before any worker starts.
    opened = Shop.open(shop)
    opened.database.close()
    if opened.folder:
        # Each worker gives the warnings, in the log's own format.
        read_model_list(opened.folder, warn=lambda _: None)
    try:
        from support_bot.web import server
    except ModuleNotFoundError as error:
        advice = "Install it with: pip install 'support-bot[web]'"
        raise ConfigError(f"serve needs {error.name}. {advice}") from error
    with server.listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}/"
        print(url, flush=True)
        if opened.settings.demo:
            with closing(opened.database):
                link = Members(opened, url).add(DEMO_MEMBER)
            print(f"The staff's side, for the next {LINK_MINUTES} minutes: {link}", flush=True)
        server.run(partial(open_desk, shop), listener, workers, url)
