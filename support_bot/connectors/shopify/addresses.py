"""Splits a typed address into Shopify's fields, but only where there is one valid way to read it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from babel import Locale
from i18naddress import InvalidAddressError, get_validation_rules, normalize_address

# Elsewhere, the address data's names for regions are not known to be Shopify's codes.
_CODED_REGIONS = ("US", "CA", "AU")
_OTHER_NAMES = {
    "US": ("usa", "united states of america"),
    "GB": ("uk", "great britain", "england", "scotland", "wales", "northern ireland"),
}
_UNIT = re.compile(r"(?:(?:apt|apartment|flat|unit|suite|ste|floor|room)\b\.? ?#?|#) ?[\w-]{1,6}", re.I)
_CITY = re.compile(r"[^\W\d_]+(?:[ .'’-]+[^\W\d_]+){0,4}")
_LONGEST = 250


def address_fields(text: str, country: str, old_city: str = "") -> dict[str, str | None] | None:
    """For an address in the order's own country: another would change its tax and shipping."""
    parts = [" ".join(part.split()) for part in re.split(r"[,\n]", text.rstrip(". ")) if part.strip()]
    try:
        has_regions = "country_area" in get_validation_rules({"country_code": country}).allowed_fields
    except ValueError:
        return None
    is_supported = country and (country in _CODED_REGIONS or not has_regions)
    if not is_supported or len(text) > _LONGEST or len(parts) < 2:
        return None
    countries = Locale("en").territories
    names = (countries.get(country, "").lower(), *_OTHER_NAMES.get(country, ()))
    names_country = parts[-1].lower().replace(".", "") in (country.lower(), *names)
    if names_country:
        parts.pop()
    lines = 2 if any(map(_UNIT.fullmatch, parts[:2])) else 1
    # The flat or suite may be written before the street or after it.
    street, *unit = sorted(parts[:lines], key=lambda part: bool(_UNIT.fullmatch(part)))
    if _UNIT.fullmatch(street) or not (re.search(r"\d", street) and re.search(r"[^\W\d]{2}", street)):
        return None
    places = set(_places(parts[lines:], country, has_regions=has_regions))
    if len(places) != 1:
        return None
    city, region, code = places.pop()
    # Many countries' postal codes are the same few digits, so something else must show that it is not abroad.
    is_local = region or names_country or city.casefold() == old_city.casefold() or re.search("[A-Z]", code)
    names_another = not region and any(
        city.lower().endswith(f" {name.lower()}") for name in countries.values()
    )
    if names_another or not is_local:
        return None
    place = {"city": city, "provinceCode": region or None, "zip": code, "countryCode": country}
    return {"company": None, "address1": street, "address2": "".join(unit) or None, **place}


def _places(parts: list[str], country: str, *, has_regions: bool) -> Iterator[tuple[str, str, str]]:
    """Each valid reading as city, region and postal code. The code comes first or last."""
    words = " ".join(parts).split()
    for length in (1, 2):
        for code, rest in ((words[-length:], words[:-length]), (words[:length], words[length:])):
            for cut in range(1, len(rest)) if has_regions else [len(rest)]:
                city, postal_code = " ".join(rest[:cut]), " ".join(code).upper()
                is_whole = _CITY.fullmatch(city) and any(city in part for part in parts)
                if not (is_whole and any(map(str.isdigit, postal_code))):
                    continue
                with suppress(InvalidAddressError):
                    valid = normalize_address(
                        {"country_code": country, "street_address": "-", "city": city}
                        | {"country_area": " ".join(rest[cut:]), "postal_code": postal_code}
                    )
                    if valid["postal_code"]:
                        yield city, valid["country_area"], postal_code
