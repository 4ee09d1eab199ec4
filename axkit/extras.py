"""Telling a user which extra to install."""

from importlib import import_module

from axkit.errors import InputError


def require_torch() -> None:
    """A package whose modules all need torch calls this in its ``__init__``."""
    try:
        import_module("torch")
    except ImportError as error:
        raise InputError(f"this needs torch ({error}); install axkit with its neural extra") from error
