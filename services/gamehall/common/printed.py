"""Serialized messages as JSON. Short ones recur, such as a card or a tile, so their text is kept."""

from typing import Any

import orjson
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from gamehall.common.json_printer import Convert, field_printer, message_printer, to_json
from gamehall.common.json_reader import JSON_TEXT, is_map, is_well_known

_LONGEST_KEPT_BYTES = 64
_MOST_KEPT = 4096

_by_type: dict[Descriptor, "Printed"] = {}


class Printed(dict[bytes, Any]):
    """Gives a value for orjson for any serialized message of one type."""

    __slots__ = ("print",)
    print: Convert

    def __missing__(self, serialized: bytes) -> Any:
        value = self.print(serialized)
        if len(serialized) > _LONGEST_KEPT_BYTES:
            return value
        if len(self) >= _MOST_KEPT:
            self.clear()
        # Copied, since orjson's result keeps the whole of its buffer.
        self[serialized] = text = orjson.Fragment(orjson.dumps(value).decode())
        return text


def printed(descriptor: Any) -> Printed:
    if descriptor not in _by_type:
        # Registered before its fields are, since a message may contain itself.
        _by_type[descriptor] = Printed()
        _by_type[descriptor].print = _in_parts(descriptor) if _has_parts(descriptor) else _whole(descriptor)
    return _by_type[descriptor]


def _has_parts(descriptor: Descriptor) -> bool:
    if is_well_known(descriptor) or descriptor.full_name == JSON_TEXT:
        return False
    return not any(is_map(field) or field.type == FieldDescriptor.TYPE_GROUP for field in descriptor.fields)


def _whole(descriptor: Descriptor) -> Convert:
    parse = GetMessageClass(descriptor).FromString
    return lambda serialized: to_json(parse(serialized))


def _in_parts(descriptor: Descriptor) -> Convert:
    shallow = _shallow_type(descriptor)
    parse, twins = shallow.FromString, zip(shallow.DESCRIPTOR.fields, descriptor.fields, strict=True)
    print_parts = message_printer(descriptor, {twin: (field.json_name, _part_printer(field)) for twin, field in twins})
    return lambda serialized: print_parts(parse(serialized))


def _part_printer(field: FieldDescriptor) -> Convert | None:
    if field.message_type is None:
        return field_printer(field)
    look_up = printed(field.message_type).__getitem__
    return (lambda parts: [*map(look_up, parts[:])]) if field.is_repeated else look_up


def _shallow_type(descriptor: Descriptor) -> type[Message]:
    """The same on the wire, but it leaves the messages in it serialized."""
    file = FileDescriptorProto(name="shallow.proto")
    fields = file.message_type.add(name="Shallow").field
    plain: dict[int, Any] = {
        FieldDescriptor.TYPE_MESSAGE: FieldDescriptorProto.TYPE_BYTES,
        FieldDescriptor.TYPE_ENUM: FieldDescriptorProto.TYPE_INT32,
    }
    for each in descriptor.fields:
        label = FieldDescriptorProto.LABEL_REPEATED if each.is_repeated else FieldDescriptorProto.LABEL_OPTIONAL
        fields.add(name=f"f{each.number}", number=each.number, label=label, type=plain.get(each.type, each.type))
    return GetMessageClass(
        DescriptorPool().AddSerializedFile(file.SerializeToString()).message_types_by_name["Shallow"]
    )
