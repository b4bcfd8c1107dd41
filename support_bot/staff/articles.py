"""Reads and writes the article files of a shop's folder, for the console."""

import hashlib
import re
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from support_bot.domain.text import printable
from support_bot.errors import InputError, NotFoundError, StateError
from support_bot.knowledge.article import MAX_ARTICLE_BYTES, split_front_matter
from support_bot.shop.shop import Shop

READ_ONLY = (
    "The built-in demo's files cannot be changed. For a copy that can, run: support-bot init DIR --demo"
)
_MISSING = "There is no such article."


@dataclass(frozen=True)
class ArticleFile:
    path: Path
    # Kept as it is, and not shown. An import keeps its marks there.
    front_matter: str
    markdown: str

    @property
    def version(self) -> str:
        return hashlib.sha256(self.markdown.encode()).hexdigest()[:16]


def is_editable(shop: Shop) -> bool:
    return bool(shop.folder and not shop.folder.is_packaged_demo)


def knowledge_folder(shop: Shop) -> Path:
    if not (shop.folder and is_editable(shop)):
        raise InputError(READ_ONLY)
    return shop.folder.path / "knowledge"


def open_article(shop: Shop, article: str) -> ArticleFile:
    """Only an id that the knowledge base lists becomes a path."""
    known = next((each for each in shop.knowledge.articles if each.id == article), None)
    if not known:
        raise NotFoundError(_MISSING)
    if not shop.folder:
        return ArticleFile(Path(), "", f"# {known.title}\n\n{known.body}")
    paths = (shop.folder.path / "knowledge" / f"{known.id}{ending}" for ending in (".md", ".MD", ".Md"))
    if not (path := next(filter(Path.is_file, paths), None)):
        raise NotFoundError(_MISSING)
    text = printable(path.read_text(encoding="utf-8-sig")).strip()
    _, markdown = split_front_matter(text)
    return ArticleFile(path, text.removesuffix(markdown), markdown)


def edit_article(shop: Shop, article: str, markdown: str, version: str) -> None:
    if not is_editable(shop):
        raise InputError(READ_ONLY)
    file = open_article(shop, article)
    if file.version != version:
        raise StateError(
            "Someone else changed this article while you were editing. Saving again replaces it."
        )
    _write(file.path, file.front_matter, markdown)


def add_article(shop: Shop, title: str, body: str) -> str:
    """Gives the new article's id."""
    folder, title = knowledge_folder(shop), " ".join(printable(title).split())
    if not (title and body.strip()):
        raise InputError("An article needs a title and a text.")
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:50] or "article"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(name for name in names if not (folder / f"{name}.md").exists())
    _write(folder / f"{name}.md", "", f"# {title}\n\n{body.strip()}")
    return name


def _write(path: Path, front_matter: str, markdown: str) -> None:
    if not (markdown := printable(markdown).strip()):
        raise InputError("The article is empty. Nothing was saved.")
    data = f"{front_matter}{markdown}\n".encode()
    if len(data) > MAX_ARTICLE_BYTES:
        raise InputError(f"The article is over the limit of {MAX_ARTICLE_BYTES:,} bytes. Split it up.")
    try:
        path.parent.mkdir(exist_ok=True)
        # Search never sees half a file, and a full disk leaves the old one whole.
        with tempfile.TemporaryDirectory(prefix=".edit-", dir=path.parent) as staging:
            (staged := Path(staging, "article")).write_bytes(data)
            staged.replace(path)
    except OSError as error:
        raise InputError(f"The article cannot be saved: {error.strerror}.") from error
