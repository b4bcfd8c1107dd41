"""`import knowledge`: writes each article as a Markdown file that the owner can then edit."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from support_bot.config.folder import ShopFolder
from support_bot.encoder import load_encoder
from support_bot.errors import EncoderUnavailableError, InputError
from support_bot.importing.articles_files import Incoming, read_paths
from support_bot.importing.outcome import Outcome, Progress
from support_bot.knowledge.article import MAX_ARTICLE_BYTES, Article, read_article, split_front_matter
from support_bot.knowledge.entries import Indexer

MAX_ARTICLES = 50_000
EDITED = "you have edited its article (delete that file to take the imported version)"
NOT_IMPORTED = "an article of your own has its name (rename or delete that file to import it)"


def import_knowledge(paths: Sequence[Path], folder: Path, progress: Progress = lambda count: None) -> Outcome:
    """Imports into a shop's knowledge folder, all or nothing. Anything wrong raises InputError."""
    outcome = Outcome()
    incoming = _distinct(read_paths(paths, folder, outcome), outcome)
    if not incoming and not outcome.skipped:
        raise InputError(f"There are no articles in {', '.join(map(str, paths))}.")
    if {item.has_next_page for item in incoming.values()} - {None} == {True}:
        outcome.notes.append("Zendesk has more pages of articles than these files hold. Import those too.")
    _embed([item for item in incoming.values() if not item.withheld], folder, progress, outcome)
    try:
        _write(_changes(incoming, folder, outcome), folder)
    except OSError as error:
        raise InputError(f"{error.filename2 or error.filename or folder}: {error.strerror}.") from error
    return outcome


@dataclass(frozen=True)
class Stored:
    """An article from an earlier import. Its file says so itself, so it can be moved or renamed."""

    path: Path
    source: str
    article: Article | None
    fingerprint: str

    @property
    def is_edited(self) -> bool:
        return not self.article or _fingerprint(self.article) != self.fingerprint


def _distinct(items: Iterator[Incoming], outcome: Outcome) -> dict[str, Incoming]:
    distinct: dict[str, Incoming] = {}
    for item in items:
        if len(_markdown(item, "").encode()) > MAX_ARTICLE_BYTES - 100:
            raise InputError(f"{item.place} is over the limit of {MAX_ARTICLE_BYTES:,} bytes. Split it up.")
        first = distinct.setdefault(_digest(item.identity), item)
        if first.article.body != item.article.body or first.withheld != item.withheld:
            raise InputError(f'{first.place} and {item.place} differ on "{item.article.title}". Keep one.')
        if first is not item:
            outcome.skip(item.place, "a repeat")
        if len(distinct) > MAX_ARTICLES:
            raise InputError(f"{item.place} is past the limit of {MAX_ARTICLES:,} articles.")
    return distinct


def _embed(items: list[Incoming], folder: Path, progress: Progress, outcome: Outcome) -> None:
    """Fills the search cache now, so that the first customer does not wait for it."""
    if (folder.parent / "shop.toml").is_file():
        try:
            encoder = load_encoder(ShopFolder.find(folder.parent).encoder_name)
            Indexer(encoder).entries([item.article for item in items], progress)
        except EncoderUnavailableError as error:
            outcome.notes.append(f"The articles are not ready to search yet. {error}")
    progress(len(items))


def _changes(incoming: dict[str, Incoming], folder: Path, outcome: Outcome) -> dict[Path, str | None]:
    """Each file to write, or to delete."""
    stored = _stored(folder)
    taken = {old.path for old in stored.values()}
    gone = {
        (old.source, old.article.title): old
        for key, old in stored.items()
        if old.article and key not in incoming
    }
    changes: dict[Path, str | None] = {}
    for key, item in incoming.items():
        path = folder / f"{item.article.id}.md"
        old = stored.get(key)
        moved = None if old or item.withheld else gone.pop((item.source, item.article.title), None)
        old = old or moved
        if item.withheld:
            outcome.skip(item.place, item.withheld)
            if old and old.is_edited:
                outcome.notes.append(
                    f"{old.path} is no longer public at its source. You edited it, so it was kept."
                )
            elif old:
                changes[old.path] = None
                outcome.removed += 1
        elif old and old.is_edited:
            outcome.skip(f"{item.place} ({old.path.relative_to(folder)})", EDITED)
        elif old and not moved and old.fingerprint == _fingerprint(item.article):
            outcome.unchanged += 1
        elif old and not moved:
            changes[old.path] = _markdown(item, key)
            outcome.changed += 1
        elif path.exists() and path not in taken:
            outcome.skip(f"{item.place} ({path.relative_to(folder)})", NOT_IMPORTED)
        else:
            path = path.with_name(f"{path.stem}-{key}.md") if path in taken else path
            taken.add(path)
            changes |= {path: _markdown(item, key)} | ({moved.path: None} if moved else {})
            outcome.changed += bool(moved)
            outcome.added += not moved
    sources = {item.source for item in incoming.values()}
    if left := sorted(str(old.path.relative_to(folder)) for old in gone.values() if old.source in sources):
        listed = ", ".join(left[:10]) + (f" and {len(left) - 10:,} more" if left[10:] else "")
        outcome.notes.append(
            f"Kept, though no longer in these files (delete any that are out of date): {listed}."
        )
    return changes


def _stored(folder: Path) -> dict[str, Stored]:
    stored: dict[str, Stored] = {}
    for path in sorted(folder.rglob("*.md")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            fields, _ = split_front_matter(text)
            if mark := re.fullmatch(r"(\w+)-(\w+)", fields.get("imported", "")):
                found = Stored(path, fields.get("source", ""), read_article(path.stem, text), mark[2])
                # The owner may have copied a file to start another article.
                if mark[1] not in stored or stored[mark[1]].is_edited:
                    stored[mark[1]] = found
    return stored


def _markdown(item: Incoming, key: str) -> str:
    article = item.article
    fields = {"url": article.url} if article.url else {}
    fields |= {"source": item.source, "imported": f"{key}-{_fingerprint(article)}"}
    front = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=10_000)
    return f"---\n{front}---\n# {article.title}\n\n{article.body}\n"


def _fingerprint(article: Article) -> str:
    return _digest(article.title, article.body, article.url)


def _digest(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:12]


def _write(changes: dict[Path, str | None], folder: Path) -> None:
    if not changes:
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".import-", dir=folder) as staging:
        staged = {path: Path(staging, str(number)) for number, path in enumerate(changes)}
        before = {path: path.read_bytes() if path.is_file() else None for path in changes}
        for path, text in changes.items():
            if text is not None:
                staged[path].write_text(text, encoding="utf-8")
        done: list[Path] = []
        try:
            for path, text in changes.items():
                if text is None:
                    path.unlink()
                else:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    staged[path].replace(path)
                done.append(path)
        except BaseException:
            for path in done:
                if (content := before[path]) is None:
                    path.unlink()
                else:
                    path.write_bytes(content)
            raise
