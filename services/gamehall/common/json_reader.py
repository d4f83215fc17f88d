"""Reads the proto3 JSON mapping, with errors that name the field.

Beyond the mapping, it takes field and enum names in any letter case, enum names without their
prefix, and booleans as strings.
"""

import base64
import binascii
import math
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, TypeVar

import orjson
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from gamehall.common.refusal import Invalid, quoted

MessageT = TypeVar("MessageT", bound=Message)
Read = Callable[[Any], Any]

JSON_TEXT = "gamehall.api.v1.JsonText"
"""Stands for the JSON value that it holds."""
NULL_VALUE = "google.protobuf.NullValue"
"""The enum whose one value is written as null."""

_NUMBER = re.compile(r"[+-]?[0-9]{1,40}(\.[0-9]{1,40})?([eE][+-]?[0-9]{1,3})?")
_INTEGER_RANGES = {
    FieldDescriptor.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_UINT32: (0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT64: (0, 2**64 - 1),
}

_LONGEST_KEPT_BYTES, _MOST_KEPT = 96, 1024
_TAKE_NULL = ("google.protobuf.Value", NULL_VALUE)
_READY_TYPES: dict[int, type] = {FieldDescriptor.TYPE_STRING: str, FieldDescriptor.TYPE_BOOL: bool}

_readers: dict[Descriptor, Read] = {}


class _Mismatch(Exception):
    def __init__(self, problem: str, code: str = "WRONG_TYPE") -> None:
        self.problem, self.code, self.path = problem, code, ""


@dataclass(slots=True)
class _Field:
    name: str
    json_name: str
    read: Read
    ready_type: type | None
    """A value of this type needs no reading."""
    rivals: frozenset[str]
    """The fields of which only one may be given: itself, and the rest of its oneof."""
    takes_null: bool


def from_json(message_type: type[MessageT], value: object, what: str = "") -> MessageT:
    """`what` names the value in errors, if it is not a whole request."""
    descriptor: Any = message_type.DESCRIPTOR
    try:
        fields = (_readers.get(descriptor) or _reader(descriptor))(value)
    except _Mismatch as mismatch:
        path = (what + mismatch.path).lstrip(".")
        raise Invalid(mismatch.code, f"{path or 'the request'} {mismatch.problem}", field=path) from None
    return message_type(**fields) if type(fields) is dict else fields


def whole_number(value: object, field: str, low: int = 0, high: int = 2**32 - 1) -> int:
    """An integer, or a string of one, for protocols that have no schema."""
    try:
        return _read_integer(low, high, value)
    except _Mismatch as mismatch:
        raise Invalid(mismatch.code, f"{field} {mismatch.problem}", field=field) from None


def folded(name: str) -> str:
    """A name without the differences that do not matter."""
    return re.sub(r"[\s_-]", "", name).lower()


def in_32_bits(number: float) -> float:
    """The nearest value that a `float` field holds. Raises OverflowError if that is not finite."""
    return float(struct.unpack("<f", struct.pack("<f", number))[0])


def is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def is_well_known(descriptor: Descriptor) -> bool:
    """These have JSON forms of their own, which are left to json_format."""
    return bool(descriptor.file.package == "google.protobuf")


def _reader(descriptor: Descriptor) -> Read:
    if known := _readers.get(descriptor):
        return known
    if descriptor.file.name == "google/protobuf/wrappers.proto":
        read_wrapped = _value_reader(descriptor.fields_by_name["value"])
        return _readers.setdefault(descriptor, lambda value: {"value": read_wrapped(value)})
    if is_well_known(descriptor):
        return _readers.setdefault(descriptor, partial(_read_well_known, GetMessageClass(descriptor)))
    if descriptor.full_name == JSON_TEXT:
        return _readers.setdefault(descriptor, lambda value: {"text": orjson.dumps(value).decode()})
    fields: dict[str, _Field] = {}

    def loosely_named(key: str) -> _Field:
        if field := fields.get(folded(key)):
            return field
        names = ", ".join(each.json_name for each in descriptor.fields) or "none"
        raise _Mismatch(f"has no field {quoted(key)}; its fields are: {names}", "UNKNOWN_FIELD")

    def given_twice(value: dict[str, Any], field: _Field) -> _Mismatch:
        named = ((key, item, fields.get(key) or loosely_named(key)) for key, item in value.items())
        keys = (key for key, item, each in named if each.name in field.rivals and (item is not None or each.takes_null))
        return _Mismatch(f"takes only one of {quoted(next(keys))} and {quoted(next(keys))}", "AMBIGUOUS")

    def read_message(value: object) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise _Mismatch("must be an object")
        arguments: dict[str, Any] = {}
        for key, item in value.items():
            field = fields.get(key) or loosely_named(key)
            if item is None and not field.takes_null:
                continue
            if arguments and not field.rivals.isdisjoint(arguments):
                raise given_twice(value, field)
            try:
                arguments[field.name] = item if type(item) is field.ready_type else field.read(item)
            except _Mismatch as mismatch:
                mismatch.path = f".{field.json_name}{mismatch.path}"
                raise
        return arguments

    # Registered before its fields are, since a message may contain itself.
    _readers[descriptor] = read_message
    for each in descriptor.fields:
        rivals = frozenset(rival.name for rival in (each.containing_oneof.fields if each.containing_oneof else [each]))
        ready_type = None if each.is_repeated else _READY_TYPES.get(each.type)
        kind = each.message_type or each.enum_type
        takes_null = not each.is_repeated and kind is not None and kind.full_name in _TAKE_NULL
        is_move = (descriptor.name, each.name) == ("PlayRequest", "move")
        read = _remembering(_field_reader(each)) if is_move else _field_reader(each)
        entry = _Field(each.name, each.json_name, read, ready_type, rivals, takes_null)
        fields.setdefault(folded(each.name), entry)
        fields[each.name] = fields[each.json_name] = entry
    return read_message


def _remembering(read: Read) -> Read:
    """A game has few short moves, so each is read once. They come from orjson, which can write them back exactly."""
    read_text = lru_cache(_MOST_KEPT)(lambda text: read(orjson.loads(text)))

    def read_move(value: object) -> Any:
        text = orjson.dumps(value)
        # Decoded, since orjson's result keeps the whole of its buffer.
        return read_text(text.decode()) if len(text) <= _LONGEST_KEPT_BYTES else read(value)

    return read_move


def _field_reader(field: FieldDescriptor) -> Read:
    if is_map(field):
        assert field.message_type is not None
        key_field, value_field = field.message_type.fields
        return partial(_read_map, _value_reader(key_field), _value_reader(value_field))
    return partial(_read_list, _value_reader(field)) if field.is_repeated else _value_reader(field)


def _value_reader(field: FieldDescriptor) -> Read:
    if field.message_type is not None:
        return _reader(field.message_type)
    if field.enum_type is not None:
        return _enum_reader(field.enum_type)
    if field.cpp_type in _INTEGER_RANGES:
        return partial(_read_integer, *_INTEGER_RANGES[field.cpp_type])
    readers: dict[int, Read] = {
        FieldDescriptor.TYPE_STRING: _read_string,
        FieldDescriptor.TYPE_BOOL: _read_bool,
        FieldDescriptor.TYPE_BYTES: _read_bytes,
        FieldDescriptor.TYPE_FLOAT: _read_float,
        FieldDescriptor.TYPE_DOUBLE: _read_double,
    }
    return readers[field.type]


def _read_list(read: Read, value: object) -> list[Any]:
    if not isinstance(value, list):
        raise _Mismatch("must be a list")
    items: list[Any] = []
    try:
        for item in value:
            items.append(read(item))
    except _Mismatch as mismatch:
        mismatch.path = f"[{len(items)}]{mismatch.path}"
        raise
    return items


def _read_map(read_key: Read, read_value: Read, value: object) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise _Mismatch("must be an object")
    return {read_key(key): read_value(item) for key, item in value.items()}


def _read_well_known(message_type: type[Message], value: Any) -> Message:
    try:
        return json_format.ParseDict(value, message_type())
    except (json_format.ParseError, TypeError, ValueError, OverflowError):
        raise _Mismatch(f"must be the JSON form of a {message_type.DESCRIPTOR.full_name}") from None


def _enum_reader(enum: EnumDescriptor) -> Read:
    numbers = {folded(value.name).removeprefix(folded(enum.name)): value.number for value in enum.values}
    numbers |= {folded(value.name): value.number for value in enum.values}
    by_digits = {str(value.number): value.number for value in enum.values}

    def read_enum(value: object) -> int:
        number = 0 if value is None and enum.full_name == NULL_VALUE else None
        if isinstance(value, str | int):
            number = by_digits.get(str(value).strip(), numbers.get(folded(str(value))))
        if number is None:
            raise _Mismatch(f"must be one of {', '.join(value.name for value in enum.values)}", "UNKNOWN_VALUE")
        return int(number)

    return read_enum


def _read_string(value: object) -> str:
    if not isinstance(value, str):
        raise _Mismatch("must be a string")
    return value


def _read_bool(value: object) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and (word := value.strip().lower()) in ("true", "false"):
        return word == "true"
    raise _Mismatch("must be true or false")


def _read_integer(low: int, high: int, value: object) -> int:
    if type(value) is not int:
        is_number = isinstance(value, float) or (isinstance(value, str) and _NUMBER.fullmatch(value.strip()))
        exact = Decimal(str(value).strip()) if is_number else None
        if exact is None or exact != exact.to_integral_value():
            raise _Mismatch("must be a whole number")
        value = int(exact)
    if not low <= value <= high:
        raise _Mismatch(f"must be from {low} to {high}", "OUT_OF_RANGE")
    return value


def _read_float(value: object) -> float:
    try:
        return in_32_bits(_read_double(value))
    except OverflowError:
        raise _Mismatch("must be from -3.4028235e38 to 3.4028235e38", "OUT_OF_RANGE") from None


def _read_double(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, str):
        if value in ("NaN", "Infinity", "-Infinity"):
            return float(value)
        if _NUMBER.fullmatch(value.strip()) and math.isfinite(number := float(value)):
            return number
    raise _Mismatch("must be a number")


def _read_bytes(value: object) -> bytes:
    text = _read_string(value).rstrip("=")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)
    except (binascii.Error, ValueError):
        raise _Mismatch("must be base64") from None
