"""The messages of the games that come with gamehall."""

from gamehall.api.battleship.v1 import battleship_pb2 as battleship
from gamehall.api.okey.v1 import okey_pb2 as okey
from gamehall.api.scopa.v1 import scopa_pb2 as scopa
from gamehall.api.threecards.v1 import threecards_pb2 as threecards
from gamehall.client.messages import GameTypes

BATTLESHIP = GameTypes(battleship.Options, battleship.Move, battleship.Event, battleship.View)
SCOPA = GameTypes(scopa.Options, scopa.HumanPlay, scopa.Event, scopa.View)
OKEY = GameTypes(okey.Options, okey.Move, okey.Event, okey.View)
THREECARDS = GameTypes(threecards.Options, threecards.Move, threecards.Event, threecards.View)
