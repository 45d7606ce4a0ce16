"""What each row check should say, worked out in Python without the package's SQL or its patterns."""

import ipaddress
import string
from datetime import datetime
from decimal import Decimal
from statistics import mean, median, pstdev


def is_digits(text):
    return text != "" and all(character in string.digits for character in text)


def unsigned(text):
    return text[1:] if text.startswith(("+", "-")) else text


def as_integer(text, bits=32):
    return int(text) if is_digits(unsigned(text)) and -(2 ** (bits - 1)) <= int(text) < 2 ** (bits - 1) else None


def as_decimal(text):
    whole, point, fraction = unsigned(text).partition(".")
    reads = (is_digits(fraction) and (whole == "" or is_digits(whole))) if point else is_digits(whole)
    return Decimal(text) if reads and len(whole) <= 20 and len(fraction) <= 18 else None


def as_date(text, form="%Y-%m-%d"):
    """strptime forgives missing zeros, so the date must also print as it was written."""
    try:
        moment = datetime.strptime(text, form)
    except ValueError:
        return None
    return moment.date() if moment.strftime(form.replace("%Y", f"{moment.year:04}")) == text else None


def is_ipv4(text):
    try:
        ipaddress.IPv4Address(text)
    except ValueError:
        return False
    return True


def is_blank(text):
    return text is None or text.strip() == ""


def edit_distance(one, other):
    above = list(range(len(other) + 1))
    for row, mine in enumerate(one, 1):
        current = [row]
        for column, theirs in enumerate(other, 1):
            current.append(min(above[column] + 1, current[-1] + 1, above[column - 1] + (mine != theirs)))
        above = current
    return above[-1]


def within_deviations(value, sample, limit, robust=False):
    sample = [float(each) for each in sample if each is not None]
    centre = median(sample) if robust else mean(sample)
    spread = 1.4826 * median(abs(each - centre) for each in sample) if robust else pstdev(sample)
    return abs(float(value) - centre) <= limit * spread + 1e-9
