"""Makes users' text safe to print, on the command line and at Python's prompt."""

import re
import sys


def printable(text: str) -> str:
    """Escape control codes, so that users' text cannot move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)


def as_it_will_print(text: str) -> str:
    """Escape the characters that the encoding of standard output lacks."""
    if text.isascii():
        return text
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
