"""Each variant, as its differences from the classic game."""

import re
from dataclasses import dataclass

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import Invalid, quoted

TEAMS = 2


@dataclass(frozen=True)
class Variant:
    key: str
    name: str
    description: str
    team_sizes: tuple[int, ...] = (1, 2)
    hand_size: int = 3
    table_size: int = 4
    target: int = 11
    re_bello: bool = False
    """The king of coins scores."""
    fifteens: bool = False
    """A card also takes what makes 15 with it, and the dealer takes an opening table of 15 or 30."""
    equal_card_first: bool = True
    """A card that can take an equal card may not take a sum."""
    ace_sweeps: bool = False
    """An ace takes a whole table that has no ace, and two aces on the opening table are redealt."""
    coin_runs: bool = False
    """The piccola and the grande score, and all ten coins win the match."""
    low_sum_points: int = 0
    pair_points: int = 0
    triple_points: int = 0
    declarations_add_up: bool = False
    """A hand scores all of its declarations, rather than the best one."""
    matta: bool = False
    """The seven of cups is wild in declarations."""

    def info(self) -> pb.GameInfo:
        return pb.GameInfo(
            key=self.key,
            name=self.name,
            description=self.description,
            number_of_players=[pb.TeamShape(teams=TEAMS, players_per_team=size) for size in self.team_sizes],
            hand_size=self.hand_size,
            table_size=self.table_size,
            target_score=self.target,
            re_bello=self.re_bello,
        )


CLASSIC = Variant(
    "classic",
    "Classic Scopa",
    "Take an equal card, or cards that add up to yours. Sweeps, cards, coins, the seven of coins and primiera score.",
)
SCOPONE = Variant(
    "scopone",
    "Scopone",
    "Two pairs play with the whole deck in hand, ten cards each, from an empty table.",
    team_sizes=(2,),
    hand_size=10,
    table_size=0,
)
RE_BELLO = Variant("rebello", "Re Bello", "Classic Scopa, with one more point for the king of coins.", re_bello=True)
CUCITA = Variant(
    "cucita",
    "Cucita",
    "A hand that adds up to 9 or less, or holds a pair or a triple, scores at once and is played face up.",
    target=21,
    low_sum_points=2,
    pair_points=3,
    triple_points=7,
    declarations_add_up=True,
)
CIRULLA = Variant(
    "cirulla",
    "Cirulla",
    "Cards also capture by making 15, and aces sweep. Low hands, triples and runs of coins score.",
    target=51,
    fifteens=True,
    equal_card_first=False,
    ace_sweeps=True,
    coin_runs=True,
    low_sum_points=3,
    triple_points=10,
    matta=True,
)

VARIANTS = {variant.key: variant for variant in (CLASSIC, SCOPONE, RE_BELLO, CUCITA, CIRULLA)}


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


_SPELLINGS = {"": CLASSIC, **VARIANTS, **{_folded(variant.name): variant for variant in VARIANTS.values()}}


def variant_named(name: str) -> Variant:
    """By key or name, however it is spaced or capitalized."""
    if variant := _SPELLINGS.get(_folded(name)):
        return variant
    raise Invalid("UNKNOWN_VARIANT", f"there is no variant {quoted(name)}; choose from {', '.join(VARIANTS)}")
