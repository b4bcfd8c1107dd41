"""Opens SQLite or PostgreSQL, brings it up to date, and gives out transactions."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from sqlalchemy import (
    Connection,
    Engine,
    StaticPool,
    Table,
    create_engine,
    event,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError
from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_fixed

from support_bot.errors import StoreError
from support_bot.store.tables import marks, metadata

# The newest migration. Naming it here spares each start the import of Alembic.
REVISION = "0005"
IN_MEMORY = "sqlite://"
# The kind of mark that an erasure leaves until its bytes have left the file.
UNSCRUBBED = "unscrubbed"
# How many connections stay open once they have been needed. Opening one costs more than a turn's queries.
CONNECTIONS = 20
INSERTS: dict[str, Callable[[Table], postgresql.Insert | sqlite.Insert]] = {
    "postgresql": postgresql.insert,
    "sqlite": sqlite.insert,
}


class Database:
    def __init__(self, url: str = IN_MEMORY) -> None:
        try:
            self.engine = _engine(url)
            self.is_sqlite = self.engine.dialect.name == "sqlite"
            # SQLite polls for its write lock, so threads queue here. In memory they share one connection.
            self._writer = threading.RLock() if self.is_sqlite else nullcontext()
            # On PostgreSQL, beginning and ending a transaction would each cost a read another round trip.
            self._autocommit = self.engine.execution_options(isolation_level="AUTOCOMMIT")
            shared = isinstance(self.engine.pool, StaticPool)
            self._reader: AbstractContextManager[object] = self._writer if shared else nullcontext()
            if shared:
                metadata.create_all(self.engine)
            else:
                self._migrate()
        except ImportError as error:
            raise StoreError(f"The database needs {error.name}. Install the postgres extra.") from error
        except (SQLAlchemyError, sqlite3.Error, OSError, ValueError) as error:
            cause = _cause(error)
            raise StoreError(f"Cannot open the database: {cause}. Check SUPPORT_BOT_DATABASE_URL.") from error

    @contextmanager
    def reading(self, *, streaming: bool = False) -> Iterator[Connection]:
        """`streaming` allows results to be fetched in batches, for which PostgreSQL needs a transaction."""
        engine = self.engine if streaming or self.is_sqlite else self._autocommit
        with self._reader, engine.connect() as connection:
            yield connection
            if not self.is_sqlite:
                # Closing would roll back, and psycopg then discards its prepared statements.
                connection.commit()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writer, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def scrub(self) -> None:
        """Rewrites SQLite's file and empties its log, both of which can still hold deleted rows."""
        try:
            due, is_blocked = self.unscrubbed(), False
            if self.is_sqlite:
                with self._writer, self.engine.connect() as connection:
                    connection.exec_driver_sql("VACUUM")
                    is_blocked = bool(connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar())
            with self.writing() as connection:
                connection.execute(marks.delete().where(marks.c.id.in_(due)))
        except SQLAlchemyError as error:
            raise StoreError(
                f"The records are deleted, but their text is still in the database's file: {_cause(error)}. "
                "Rewriting it needs free space of twice its size. Then run this again."
            ) from error
        if is_blocked:
            raise StoreError(
                "The records are deleted, but another program is reading the database, so its log "
                "still holds them. Close that program, then run: support-bot data purge"
            )

    def unscrubbed(self) -> list[int]:
        """The marks of erasures whose bytes may still be in the file."""
        with self.reading() as connection:
            return list(connection.scalars(select(marks.c.id).filter_by(subject="", kind=UNSCRUBBED)))

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.reading() as connection:
            if inspect(connection).has_table("alembic_version"):
                found = connection.scalar(text("SELECT version_num FROM alembic_version")) or ""
                if found == REVISION:
                    return
                if found > REVISION:
                    raise StoreError("The database was written by a newer support-bot. Upgrade this one.")
        from alembic import command, config

        with self.writing() as connection:
            lock(connection, "migrations")
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "support_bot.store:migrations")
            command.upgrade(settings, "head")


@contextmanager
def explaining_faults() -> Iterator[None]:
    """Turns a full disk, a lost connection or a damaged file into one line."""
    try:
        yield
    except SQLAlchemyError as error:
        raise StoreError(
            f"The database failed: {_cause(error)}. Try again, or run: support-bot doctor"
        ) from error


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]


def is_unmade(url: str) -> bool:
    """Whether opening this database would create a file."""
    with suppress(SQLAlchemyError, ValueError):
        address = make_url(url)
        return address.get_backend_name() == "sqlite" and not Path(address.database or "").exists()
    return False


def lock(connection: Connection, name: str) -> None:
    """Holds a named lock until the transaction ends. A SQLite writer is alone already."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))"), {"name": name})


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes `on_conflict_do_update`."""
    return INSERTS[connection.dialect.name](table)


def _engine(url: str) -> Engine:
    address = make_url(url)
    # Errors are logged, and must not carry customers' words.
    create = partial(
        create_engine, hide_parameters=True, json_serializer=partial(json.dumps, ensure_ascii=False)
    )
    # The connection that was used last has the warmest caches.
    create_pooled = partial(create, pool_size=CONNECTIONS, pool_use_lifo=True)
    if address.get_backend_name() in ("postgres", "postgresql"):
        return create_pooled(address.set(drivername="postgresql+psycopg"), pool_pre_ping=True, max_overflow=0)
    if address.get_backend_name() != "sqlite":
        raise ValueError(f"{address.get_backend_name()} is neither SQLite nor PostgreSQL")
    if address.database in (None, "", ":memory:"):
        return create(address, poolclass=StaticPool, connect_args={"check_same_thread": False})
    file = Path(address.database)
    if not file.exists():
        file.touch(mode=0o600)
    engine = create_pooled(address, connect_args={"timeout": 60}, max_overflow=-1)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


# When two processes switch a new file to WAL at once, SQLite fails one of them rather than let it wait.
@retry(
    retry=retry_if_exception_message("database is locked"),
    wait=wait_fixed(0.02),
    stop=stop_after_delay(10),
    reraise=True,
)
def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON")
