"""The proto3 JSON mapping with zero values printed, worked out once per message type.

It gives what json_format.MessageToDict gives, several times faster.
"""

import base64
import contextlib
import math
from collections.abc import Callable
from operator import itemgetter
from typing import Any

import orjson
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from gamehall.common.json_reader import JSON_TEXT, NULL_VALUE, in_32_bits, is_map, is_well_known

__all__ = ["JSON_TEXT", "Convert", "field_printer", "is_map", "is_well_known", "message_printer", "to_json"]

Convert = Callable[[Any], Any]
Fields = dict[Any, tuple[str, Convert | None]]
"""By a field's descriptor, its JSON name and what prints its value."""

_printers: dict[Descriptor, Convert] = {}


def to_json(message: Message) -> Any:
    """A value for orjson. Empty lists and maps in it are shared, so leave them unchanged."""
    descriptor: Any = message.DESCRIPTOR
    return (_printers.get(descriptor) or _printer(descriptor))(message)


def _printer(descriptor: Descriptor) -> Convert:
    if known := _printers.get(descriptor):
        return known
    if is_well_known(descriptor):
        return _printers.setdefault(descriptor, _print_well_known)
    if descriptor.full_name == JSON_TEXT:
        return _printers.setdefault(descriptor, lambda message: orjson.Fragment(message.text or "{}"))
    fields: Fields = {}
    # Registered before its fields are, since a message may contain itself.
    _printers[descriptor] = message_printer(descriptor, fields)
    fields |= {field: (field.json_name, field_printer(field)) for field in descriptor.fields}
    return _printers[descriptor]


def message_printer(descriptor: Descriptor, fields: Fields) -> Convert:
    zeros = _zero_values(descriptor)

    def print_message(message: Message) -> dict[str, Any]:
        printed = zeros.copy()
        for field, value in message.ListFields():
            name, convert = fields[field]
            printed[name] = convert(value) if convert else value
        return printed

    return print_message


def _zero_values(descriptor: Descriptor) -> dict[str, Any]:
    """What an empty message prints as."""
    zeros: dict[str, Any] = {}
    for field in descriptor.fields:
        if field.is_repeated:
            zeros[field.json_name] = {} if is_map(field) else []
        elif not field.has_presence:
            convert = field_printer(field)
            zeros[field.json_name] = convert(field.default_value) if convert else field.default_value
    return zeros


def _print_well_known(message: Message) -> Any:
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def field_printer(field: FieldDescriptor) -> Convert | None:
    if is_map(field):
        assert field.message_type is not None
        each = _value_printer(field.message_type.fields_by_name["value"]) or (lambda value: value)
        return lambda pairs: {_key(key): each(pairs[key]) for key in sorted(pairs)}
    convert = _value_printer(field)
    if not field.is_repeated:
        return convert
    # A slice is several times faster to get than the items one by one.
    return (lambda values: [*map(convert, values[:])]) if convert else itemgetter(slice(None))


def _key(key: object) -> str:
    return str(key).lower() if isinstance(key, bool) else str(key)


def _value_printer(field: FieldDescriptor) -> Convert | None:
    if field.message_type is not None:
        return _printer(field.message_type)
    if field.enum_type is not None:
        if field.enum_type.full_name == NULL_VALUE:
            return lambda _: None
        names = {value.number: value.name for value in reversed(field.enum_type.values)}
        return lambda number: names.get(number, number)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda value: base64.b64encode(value).decode()
    if field.cpp_type in (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64):
        return str
    if field.type == FieldDescriptor.TYPE_FLOAT:
        return _print_float
    return _print_double if field.type == FieldDescriptor.TYPE_DOUBLE else None


def _print_float(value: float) -> float | str:
    """With the fewest digits that read back as the same 32 bits. Nine always do."""
    for digits in range(6, 10):
        with contextlib.suppress(OverflowError):
            if in_32_bits(short := float(f"{value:.{digits}g}")) == value:
                return _print_double(short)
    return _print_double(value)


def _print_double(value: float) -> float | str:
    if math.isfinite(value):
        is_minus_zero = value == 0 and math.copysign(1, value) < 0
        return int(value) if value.is_integer() and abs(value) < 2**53 and not is_minus_zero else value
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
