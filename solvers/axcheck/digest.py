"""The digest that ties a certificate's parts together, so that none can be edited unnoticed.

It is no signature: a forger can work it out again, but must then still pass every proof.
"""

import json
from hashlib import sha256
from typing import Any


def _number(text: str) -> float:
    return float(text) + 0.0  # 1 as 1.0 and -0.0 as 0.0, as JSON tools swap them


def canonical(part: Any) -> bytes:
    """A part as one line that depends on neither spacing, the order of keys nor the spelling of numbers."""
    plain = json.loads(json.dumps(part), parse_int=_number, parse_float=_number)
    return json.dumps(plain, sort_keys=True).encode() + b"\n"


def is_intact(file: Any) -> bool:
    """Whether the digest is that of the other keys, followed by each claim."""
    found = sha256(canonical({key: value for key, value in file.items() if key not in ("claims", "digest")}))
    for claim in file["claims"]:
        found.update(canonical(claim))
    return found.hexdigest() == file["digest"]
