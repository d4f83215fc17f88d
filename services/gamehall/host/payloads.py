"""A game's messages as JSON, in the form that the native API prints."""

import json
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from gamehall.api.refusal import Invalid
from gamehall.api.v1.json_text_pb2 import JsonText

MessageT = TypeVar("MessageT", bound=Message)


def to_value(message: Message) -> Any:
    if isinstance(message, JsonText):
        return json.loads(message.text or "{}")
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


def from_value(message_type: type[MessageT], value: Any, what: str) -> MessageT:
    message = message_type()
    try:
        if isinstance(message, JsonText):
            message.text = json.dumps(value, separators=(",", ":"), allow_nan=False)
        elif isinstance(value, dict) or message.DESCRIPTOR.file.package == "google.protobuf":
            json_format.ParseDict(value, message)
        else:
            raise TypeError("it must be an object")
    except (json_format.ParseError, TypeError, ValueError, OverflowError, RecursionError) as error:
        cause = " ".join(str(error).split())[:300]
        raise Invalid("MALFORMED", f"{what} is not a valid {message.DESCRIPTOR.full_name}: {cause}") from None
    return message
