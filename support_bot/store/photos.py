"""Pictures that customers attach. Only their pixels are kept: upright, scaled down, and saved as JPEG."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from math import ceil
from pathlib import PureWindowsPath

from sqlalchemy import Connection, func, insert, select

from support_bot.domain.records import Record
from support_bot.domain.text import mask_cards, printable
from support_bot.errors import InputError, NotFoundError
from support_bot.store.database import lock
from support_bot.store.tables import photos

MAX_UPLOAD_BYTES = 20_000_000
# Enough for a phone's 50-megapixel camera.
MAX_PIXELS = 52_000_000
MAX_PER_CONVERSATION = 10
MAX_STORED_BYTES = 2_000_000_000
# Under half of a 12-megapixel photo's side, as a JPEG decodes much faster at half size.
LONGEST_SIDE = 2000
NAME_CHARACTERS = 100
# Pillow reads dozens more, some by running other programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "GIF")
_DESCRIBED = select(photos.c.id, photos.c.conversation, photos.c.name, photos.c.size, photos.c.at)


class Photo(Record, frozen=True):
    id: str
    conversation: str
    # The customer's name for the file. It is for display only.
    name: str
    size: int
    at: datetime


@dataclass(frozen=True)
class Jpeg:
    """What `reencode` gives, and `add_photo` stores as it is."""

    data: bytes


def reencode(data: bytes) -> Jpeg:
    """Can take a second, so call it before opening a transaction."""
    from PIL import Image, ImageOps
    from pillow_heif import register_heif_opener

    if len(data) > MAX_UPLOAD_BYTES:
        raise InputError(f"That photo is larger than {MAX_UPLOAD_BYTES / 1e6:g} MB. Send a smaller one.")
    register_heif_opener()
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            scale = LONGEST_SIDE / max(image.size)
            image.draft(None, (ceil(image.width * scale), ceil(image.height * scale)))
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(
            f"That photo has more than {MAX_PIXELS / 1e6:g} megapixels. Send a smaller one."
        ) from None
    except Exception as error:
        # Each decoder has its own errors for a damaged file.
        raise InputError(
            "That file can't be read as a photo. Send a JPEG, PNG, HEIC, WebP or GIF."
        ) from error
    # A new image carries none of the old one's metadata, such as where it was taken.
    clean, file = Image.new("RGB", upright.size, "white"), BytesIO()
    clean.paste(upright, mask=upright)
    clean.save(file, "JPEG", quality=85)
    return Jpeg(file.getvalue())


def add_photo(
    connection: Connection, conversation: str, name: str, data: bytes | Jpeg, now: datetime
) -> Photo:
    """Safe to repeat: a picture that the conversation already has is not stored again."""
    jpeg = (data if isinstance(data, Jpeg) else reencode(data)).data
    reference = f"P-{hashlib.sha256(conversation.encode() + jpeg).hexdigest()[:16].upper()}"
    lock(connection, "photos")
    attached = {photo.id: photo for photo in photos_in(connection, conversation)}
    if reference in attached:
        return attached[reference]
    if len(attached) >= MAX_PER_CONVERSATION:
        raise InputError(f"A conversation can hold {MAX_PER_CONVERSATION} photos, and this one is full.")
    if (connection.scalar(select(func.sum(photos.c.size))) or 0) + len(jpeg) > MAX_STORED_BYTES:
        raise InputError("The shop's storage for photos is full. Describe it in words instead.")
    name = " ".join(mask_cards(printable(PureWindowsPath(name).name)).split())[:NAME_CHARACTERS]
    photo = Photo(id=reference, conversation=conversation, name=name or "photo", size=len(jpeg), at=now)
    connection.execute(insert(photos), photo.model_dump() | {"data": jpeg})
    return photo


def photos_in(connection: Connection, conversation: str) -> list[Photo]:
    query = _DESCRIBED.where(photos.c.conversation == conversation).order_by(photos.c.at, photos.c.name)
    return [Photo.model_validate(row) for row in connection.execute(query).mappings()]


def photo_data(connection: Connection, id: str) -> bytes:
    """The JPEG. The caller decides who may see it."""
    data: bytes | None = connection.scalar(select(photos.c.data).where(photos.c.id == printable(id)))
    if data is None:
        raise NotFoundError("There is no such photo.")
    return data
