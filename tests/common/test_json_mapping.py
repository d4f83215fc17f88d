"""Our converters against protobuf's own json_format."""

import orjson
import pytest
from google.protobuf import descriptor_pool, duration_pb2, struct_pb2, timestamp_pb2, wrappers_pb2
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass
from hypothesis import given, settings
from hypothesis import strategies as st

from gamehall.api.scopa.v1.scopa_service_pb2 import PlayRequest as ScopaPlay
from gamehall.api.v1 import match_service_pb2 as rpc
from gamehall.api.v1.link_pb2 import Failure
from gamehall.api.v1.stored_pb2 import MatchRecord
from gamehall.common.json_printer import to_json
from gamehall.common.json_reader import from_json
from gamehall.common.printed import printed
from gamehall.common.refusal import Refusal
from gamehall.engine.registry import game_names, load_engine
from tests.support.any_message import messages

SCALARS = [name[5:].lower() for name in FieldDescriptorProto.Type.keys()]  # noqa: SIM118
SCALARS = [name for name in SCALARS if name not in ("group", "message", "enum")]
WELL_KNOWN = ["NullValue", "Value", "Struct", "Duration", "Timestamp", *wrappers_pb2.DESCRIPTOR.message_types_by_name]


def message_that_holds(kind):
    """As an outside game might declare it: alone, optional, in a list, and in a map as value and as key."""
    imports = [module.DESCRIPTOR.name for module in (duration_pb2, struct_pb2, timestamp_pb2, wrappers_pb2)]
    package = f"holds_{kind}"
    file = FileDescriptorProto(name=f"{package}.proto", package=package, syntax="proto3", dependency=imports)
    file.enum_type.add(name="Suit", value=[{"name": "COINS", "number": 0}, {"name": "CUPS", "number": 1}])
    typed = {"type_name": f".google.protobuf.{kind}" if kind in WELL_KNOWN else kind}
    if kind in SCALARS:
        typed = {"type": f"TYPE_{kind.upper()}"}
    key = typed if kind in SCALARS and kind not in ("float", "double", "bytes") else {"type": "TYPE_STRING"}
    holder = file.message_type.add(name="Holder", oneof_decl=[{"name": "_maybe"}])
    entry = [{"name": "key", "number": 1, **key}, {"name": "value", "number": 2, **typed}]
    holder.nested_type.add(name="ByKeyEntry", options={"map_entry": True}, field=entry)
    holder.field.add(name="one", number=1, **typed)
    holder.field.add(name="maybe", number=2, proto3_optional=True, oneof_index=0, **typed)
    holder.field.add(name="many", number=3, label="LABEL_REPEATED", **typed)
    holder.field.add(name="by_key", number=4, label="LABEL_REPEATED", type_name="ByKeyEntry")
    # A message with no map is printed part by part.
    file.message_type.add(name="Plain", oneof_decl=holder.oneof_decl, field=holder.field[:3])
    added = descriptor_pool.Default().AddSerializedFile(file.SerializeToString())
    return GetMessageClass(added.message_types_by_name["Holder"])


HOLDERS = {kind: message_that_holds(kind) for kind in [*SCALARS, "Suit", *WELL_KNOWN]}
PLAIN = [GetMessageClass(each.DESCRIPTOR.file.message_types_by_name["Plain"]) for each in HOLDERS.values()]
TYPES = [rpc.WatchResponse, rpc.CreateMatchRequest, MatchRecord, Failure]
TYPES += [kind for name in game_names() for kind in (load_engine(name).move_type, load_engine(name).view_type)]


@pytest.mark.parametrize(
    "message_type", [*TYPES, *HOLDERS.values(), *PLAIN], ids=lambda kind: kind.DESCRIPTOR.full_name
)
@settings(max_examples=25)
@given(data=st.data())
def test_the_converters_agree_with_json_format(message_type, data):
    message = message_type(**data.draw(messages(message_type.DESCRIPTOR)))
    value = orjson.loads(orjson.dumps(to_json(message)))
    assert value == MessageToDict(message, always_print_fields_with_no_presence=True)
    for _ in range(2):
        assert orjson.loads(orjson.dumps(printed(message_type.DESCRIPTOR)[message.SerializeToString()])) == value
    assert from_json(message_type, value) == message
    # json_format prints a list of these, but cannot read one.
    if message_type.DESCRIPTOR.file is not HOLDERS["NullValue"].DESCRIPTOR.file:
        assert ParseDict(value, message_type()) == message
    assert from_json(message_type, MessageToDict(message, preserving_proto_field_name=True)) == message


@pytest.mark.parametrize("kind", ["float", "FloatValue"])
@pytest.mark.parametrize("text", ["0.1", "-0.0", "16777.217", "3.4028235e+38", '"Infinity"', '"NaN"'])
def test_a_float_is_printed_as_it_was_written(kind, text):
    printed = orjson.dumps(to_json(from_json(HOLDERS[kind], {"one": orjson.loads(text)}))["one"])
    assert repr(orjson.loads(printed)) == repr(orjson.loads(text))


@pytest.mark.parametrize("kind", ["float", "FloatValue"])
@pytest.mark.parametrize("number", [1e39, -1e39, "1e39", 10**39, 3.4028236e38])
def test_a_number_too_large_for_a_float_is_refused(kind, number):
    with pytest.raises(Refusal, match=r"many\[0\] must be from -3.4028235e38") as caught:
        from_json(HOLDERS[kind], {"many": [number]})
    assert caught.value.code == "OUT_OF_RANGE"


def test_input_as_people_type_it_reads_like_clean_input():
    clean = {"playerCount": 2, "unlisted": True, "clock": {"bankMs": 1000, "onTimeout": "TIMEOUT_ACTION_DEFAULT_MOVE"}}
    typed = {"PLAYER_COUNT": " 2 ", "unlisted": "True", "clock": {"bank_ms": 1e3, "ontimeout": "default move"}}
    assert from_json(rpc.CreateMatchRequest, typed | {"name": None}) == ParseDict(clean, rpc.CreateMatchRequest())


@pytest.mark.parametrize(
    ("value", "code", "message"),
    [
        ({"seats": [{}, {"bot": 5}]}, "WRONG_TYPE", "seats[1].bot must be a string"),
        ({"seats": {}}, "WRONG_TYPE", "seats must be a list"),
        ({"seats": [None]}, "WRONG_TYPE", "seats[0] must be an object"),
        ({"playerCount": 2.5}, "WRONG_TYPE", "playerCount must be a whole number"),
        ({"playerCount": True}, "WRONG_TYPE", "playerCount must be a whole number"),
        ({"playerCount": "1,000"}, "WRONG_TYPE", "playerCount must be a whole number"),
        ({"playerCount": -1}, "OUT_OF_RANGE", "playerCount must be from 0 to 4294967295"),
        ({"playerCount": "9e999"}, "OUT_OF_RANGE", "playerCount must be from 0"),
        ({"playerCount": 2, "player_count": 3}, "AMBIGUOUS", "the request takes only one of"),
        ({"clock": {"onTimeout": "explode"}}, "UNKNOWN_VALUE", "clock.onTimeout must be one of"),
        ({"clock": {"seconds": 5}}, "UNKNOWN_FIELD", "clock has no field 'seconds'"),
    ],
)
def test_a_mismatch_names_the_field(value, code, message):
    with pytest.raises(Refusal) as caught:
        from_json(rpc.CreateMatchRequest, value)
    assert (caught.value.code, caught.value.message[: len(message)]) == (code, message)


def test_a_move_that_recurs_is_read_as_it_was_the_first_time():
    def read(take):
        return from_json(ScopaPlay, {"move": {"card": "3", "take": take}})

    read(1).move.Clear()
    assert [read(take).move.take for take in (1, "1", 1.0, 2, 1)] == [1, 1, 1, 2, 1]
    for _ in range(2):
        with pytest.raises(Refusal, match=r"move\.take must be a whole number"):
            read(True)


def test_a_move_with_a_number_past_64_bits_is_refused():
    with pytest.raises(Refusal, match=r"move\.take must be from 0 to"):
        from_json(ScopaPlay, orjson.loads(b'{"move": {"take": %d}}' % 2**70))
