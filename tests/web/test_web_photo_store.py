from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image
from web_tools import picture

from support_bot.errors import InputError, NotFoundError
from support_bot.store import photos
from support_bot.store.photos import add_photo, photo_data, photos_in, reencode


@pytest.fixture
def connection(each_database, shop):
    with shop.database.writing() as connection:
        yield connection


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP"])
def test_a_photo_is_turned_upright_and_loses_its_metadata(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "Sam Private"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    sent = picture(kind, exif=exif.tobytes(), comment=b"Sam Private")
    assert b"Sam Private" in sent
    kept = reencode(sent).data
    image = Image.open(BytesIO(kept))
    assert (image.format, image.size, dict(image.getexif())) == ("JPEG", (64, 96), {})
    assert b"Private" not in kept


def test_a_large_photo_is_scaled_down_and_a_clear_one_lies_on_white():
    image = Image.open(BytesIO(reencode(picture("PNG", (4096, 64), (0, 0, 0, 0), "RGBA")).data))
    assert (image.size, image.getpixel((0, 0))) == ((2000, 31), (255, 255, 255))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "can't be read"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "can't be read"),
        (lambda: picture("TIFF"), "can't be read"),
        (lambda: picture("HEIF")[:-40], "can't be read"),
        (lambda: bytes(photos.MAX_UPLOAD_BYTES + 1), "larger than 20 MB"),
        (lambda: picture("PNG", (8000, 8000), 0, "1"), "more than 52 megapixels"),
        (lambda: picture("PNG", (14000, 14000), 0, "1"), "more than 52 megapixels"),
    ],
)
def test_what_is_not_a_usable_photo_is_refused_with_the_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        reencode(make())


@settings(max_examples=60)
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.integers(0, 200), st.binary(max_size=4))
def test_a_damaged_file_gives_a_jpeg_or_a_refusal(kind, place, noise):
    whole = picture(kind)
    try:
        kept = reencode(whole[:place] + noise + whole[place + 2 :]).data
    except InputError:
        return
    assert Image.open(BytesIO(kept)).format == "JPEG"


def test_a_photo_is_stored_once_in_its_own_conversation(connection, clock):
    photo = add_photo(connection, "one", "C:\\Users\\sam\\the\0\nlid.png", picture("PNG"), clock())
    assert add_photo(connection, "one", "again.png", reencode(picture("PNG")), clock()) == photo
    assert add_photo(connection, "two", "", picture("PNG"), clock()).id != photo.id
    assert photos_in(connection, "one") == [photo]
    assert (photo.name, photo.size) == ("the\ufffd lid.png", len(photo_data(connection, photo.id)))
    with pytest.raises(NotFoundError):
        photo_data(connection, "P-\0")


def test_a_conversation_and_the_shop_each_hold_only_so_much(connection, clock, monkeypatch):
    for width in range(1, 11):
        add_photo(connection, "one", "a", picture(size=(width, 1)), clock())
    with pytest.raises(InputError, match="can hold 10 photos"):
        add_photo(connection, "one", "a", picture(), clock())
    monkeypatch.setattr(photos, "MAX_STORED_BYTES", sum(each.size for each in photos_in(connection, "one")))
    with pytest.raises(InputError, match="storage for photos is full"):
        add_photo(connection, "two", "a", picture(), clock())
