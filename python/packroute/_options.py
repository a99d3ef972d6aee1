"""Converts keyword arguments to options, as the library's option table describes them."""

import contextlib
import difflib
import functools
import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from ctypes import c_char_p
from pathlib import Path
from typing import Any, NamedTuple

from ._input import serialize_source
from ._library import Handle, call_checked, decode_text, encode_text, library, take_ownership


class _Option(NamedTuple):
    name: str
    placeholder: str | None  # None for a flag
    help: str


@functools.cache
def _get_option_table() -> dict[str, _Option]:
    table = {}
    for index in itertools.count():
        name, placeholder, help_text = c_char_p(), c_char_p(), c_char_p()
        if not library.packroute_options_describe(index, name, placeholder, help_text):
            break
        option = _Option(decode_text(name.value or b""),
                         decode_text(placeholder.value or b"") or None,
                         decode_text(help_text.value or b""))
        table[option.name.replace("-", "_")] = option
    return table


def describe_options() -> dict[str, str]:
    """Returns the help text of each keyword that `solve` accepts as an option."""
    return {keyword: option.help for keyword, option in _get_option_table().items()}


def _find_option(keyword: str) -> _Option:
    table = _get_option_table()
    if keyword not in table:
        hint = "".join(f"; did you mean {match}?"
                       for match in difflib.get_close_matches(keyword, table, n=1))
        raise ValueError(f"{keyword}: unknown option{hint}")
    return table[keyword]


def get_decimal_mark(keywords: Mapping[str, object]) -> str:
    return "," if str(keywords.get("decimal_mark")).lower() == "comma" else "."


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _format_scalar(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else str(value)


def _format_values(option: _Option, value: Any) -> list[str | None]:
    """Returns the text for each use of `option` on a command line; None for a flag."""
    if option.placeholder is None:
        if _is_collection(value) or value not in (True, False):
            raise ValueError(f"--{option.name}: expected True or False, not {value!r}")
        return [None] if value else []
    if isinstance(value, bool):
        raise ValueError(f"--{option.name}: expected {option.placeholder}, not {value}")
    if not _is_collection(value):
        return [_format_scalar(value)]
    if isinstance(value, Mapping):
        return [f"{key}={entry}" for key, entry in value.items()]
    texts = [_format_scalar(entry) for entry in value]
    if "may be repeated" in option.help or not texts:
        return [*texts]
    return [("x" if option.placeholder == "WxL" else ",").join(texts)]


def _is_input_file(option: _Option, value: object) -> bool:
    """The library only reads these files, so a temporary file can replace them."""
    return (option.placeholder in ("FILE", "RESULT") and option.name not in ("checkpoint", "trace")
            and not isinstance(value, list | tuple))


@contextlib.contextmanager
def create_options(keywords: Mapping[str, object]) -> Iterator[Handle]:
    """Yields a packroute_options. Files given as objects exist until the context exits."""
    options = take_ownership(library.packroute_options_new(), library.packroute_options_free)
    with contextlib.ExitStack() as stack:
        for keyword, value in keywords.items():
            option = _find_option(keyword)
            if value is None:
                continue
            if _is_input_file(option, value):
                if serialized := serialize_source(value, get_decimal_mark(keywords)):
                    name, content = serialized
                    value = Path(stack.enter_context(tempfile.TemporaryDirectory()),
                                 keyword + (".json" if name.endswith(".json") else ".csv"))
                    value.write_bytes(content)
            for text in _format_values(option, value):
                call_checked(library.packroute_options_set, options, encode_text(option.name),
                             None if text is None else encode_text(text))
        yield options
