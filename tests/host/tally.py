"""A game for testing the host, with the kinds of move that Battleship lacks.

Seats take turns to `add`; six of those end it, and the seat that added last wins.
"""

from google.protobuf.struct_pb2 import Struct
from google.protobuf.wrappers_pb2 import StringValue

from gamehall.engine import Engine, GameData, Illegal, Invalid

GOAL = 6


def say(text):
    return StringValue(value=text)


class Tally(Engine):
    name = title = "tally"
    options_type = move_type = event_type = view_type = StringValue
    state_type = Struct
    bot_levels = ("plain", "broken", "illegal")

    def player_counts(self, options):
        return (2, 3)

    def open_table(self, options):
        return options.value == "endless"

    def init(self, players, expansions, options, seed, creator=None, now=0):
        state = Struct()
        endless = self.open_table(options)
        state.update({"players": players, "total": 0, "alarm": 0, "dropped": -1, "endless": endless, "notes": {}})
        return GameData(state, seed, now)

    def move(self, data, move, player):
        state = data.state
        verb, _, rest = move.value.partition(" ")
        if verb == "note":
            state["notes"][str(player)] = rest
            data.whisper(player, say(f"noted {rest}"))
        elif verb == "shout":
            data.tell(say(rest))
        elif verb == "alarm":
            state["alarm"] = data.now + int(rest)
        elif verb == "hint":
            data.unsaved = True
            data.whisper(player, say("try adding"))
        elif verb == "crash":
            state["total"] += 100
            raise ZeroDivisionError(rest)
        elif verb != "add":
            raise Invalid("UNKNOWN_MOVE", "no such move")
        elif player not in self.current_player(data):
            raise Illegal("NOT_YOUR_TURN", "wait")
        else:
            state["total"] += 1
            data.tell(say(f"{player} added"), {player: say("you added")})
        return data

    def legal_moves(self, data, player):
        return [say("add")] if player in self.current_player(data) else []

    def current_player(self, data):
        return [] if self.ended(data) else [int(data.state["total"] % data.state["players"])]

    def ended(self, data):
        return not data.state["endless"] and (data.state["total"] >= GOAL or data.state["dropped"] >= 0)

    def scores(self, data):
        state = data.state
        seats = range(int(state["players"]))
        if state["dropped"] >= 0:
            return [seat != state["dropped"] for seat in seats]
        return [self.ended(data) and seat == (state["total"] - 1) % len(seats) for seat in seats]

    def drop_player(self, data, player):
        data.state["dropped"] = player
        return data

    def deadline(self, data):
        return int(data.state["alarm"]) or None

    def at_deadline(self, data):
        data.state["alarm"] = 0
        data.tell(say("ring"))
        return data

    def strip_secret(self, data, player=None):
        return say(f"{data.state['total']:.0f} {dict(data.state['notes']).get(str(player), '')}".strip())

    def redraw_hidden(self, data, player, random):
        for seat in list(data.state["notes"].keys()):
            if seat != str(player):
                data.state["notes"][seat] = str(random.word())
        return data

    def bot_move(self, view, player, level, random):
        if level == "broken":
            raise KeyError(view.value)
        return say("add" if level == "plain" else "cheat")
