from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Options(_message.Message):
    __slots__ = ("cards",)
    CARDS_FIELD_NUMBER: _ClassVar[int]
    cards: int
    def __init__(self, cards: _Optional[int] = ...) -> None: ...

class State(_message.Message):
    __slots__ = ("players", "prizes", "decided")
    class Player(_message.Message):
        __slots__ = ("name", "hand", "bid", "score", "dropped", "settings")
        NAME_FIELD_NUMBER: _ClassVar[int]
        HAND_FIELD_NUMBER: _ClassVar[int]
        BID_FIELD_NUMBER: _ClassVar[int]
        SCORE_FIELD_NUMBER: _ClassVar[int]
        DROPPED_FIELD_NUMBER: _ClassVar[int]
        SETTINGS_FIELD_NUMBER: _ClassVar[int]
        name: str
        hand: _containers.RepeatedScalarFieldContainer[int]
        bid: int
        score: int
        dropped: bool
        settings: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, name: _Optional[str] = ..., hand: _Optional[_Iterable[int]] = ..., bid: _Optional[int] = ..., score: _Optional[int] = ..., dropped: _Optional[bool] = ..., settings: _Optional[_Iterable[str]] = ...) -> None: ...
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    PRIZES_FIELD_NUMBER: _ClassVar[int]
    DECIDED_FIELD_NUMBER: _ClassVar[int]
    players: _containers.RepeatedCompositeFieldContainer[State.Player]
    prizes: _containers.RepeatedScalarFieldContainer[int]
    decided: int
    def __init__(self, players: _Optional[_Iterable[_Union[State.Player, _Mapping]]] = ..., prizes: _Optional[_Iterable[int]] = ..., decided: _Optional[int] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("bid", "hint")
    BID_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    bid: int
    hint: bool
    def __init__(self, bid: _Optional[int] = ..., hint: _Optional[bool] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("prize", "bid", "showdown", "hint")
    class Bid(_message.Message):
        __slots__ = ("seat", "card")
        SEAT_FIELD_NUMBER: _ClassVar[int]
        CARD_FIELD_NUMBER: _ClassVar[int]
        seat: int
        card: int
        def __init__(self, seat: _Optional[int] = ..., card: _Optional[int] = ...) -> None: ...
    class Showdown(_message.Message):
        __slots__ = ("bids", "prize", "winner")
        BIDS_FIELD_NUMBER: _ClassVar[int]
        PRIZE_FIELD_NUMBER: _ClassVar[int]
        WINNER_FIELD_NUMBER: _ClassVar[int]
        bids: _containers.RepeatedScalarFieldContainer[int]
        prize: int
        winner: int
        def __init__(self, bids: _Optional[_Iterable[int]] = ..., prize: _Optional[int] = ..., winner: _Optional[int] = ...) -> None: ...
    PRIZE_FIELD_NUMBER: _ClassVar[int]
    BID_FIELD_NUMBER: _ClassVar[int]
    SHOWDOWN_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    prize: int
    bid: Event.Bid
    showdown: Event.Showdown
    hint: int
    def __init__(self, prize: _Optional[int] = ..., bid: _Optional[_Union[Event.Bid, _Mapping]] = ..., showdown: _Optional[_Union[Event.Showdown, _Mapping]] = ..., hint: _Optional[int] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ("players", "prize")
    class Player(_message.Message):
        __slots__ = ("hand", "has_bid", "bid")
        HAND_FIELD_NUMBER: _ClassVar[int]
        HAS_BID_FIELD_NUMBER: _ClassVar[int]
        BID_FIELD_NUMBER: _ClassVar[int]
        hand: _containers.RepeatedScalarFieldContainer[int]
        has_bid: bool
        bid: int
        def __init__(self, hand: _Optional[_Iterable[int]] = ..., has_bid: _Optional[bool] = ..., bid: _Optional[int] = ...) -> None: ...
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    PRIZE_FIELD_NUMBER: _ClassVar[int]
    players: _containers.RepeatedCompositeFieldContainer[View.Player]
    prize: int
    def __init__(self, players: _Optional[_Iterable[_Union[View.Player, _Mapping]]] = ..., prize: _Optional[int] = ...) -> None: ...
