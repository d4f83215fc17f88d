"""Scoring a deal, and winning the match."""

from collections.abc import Iterator, Sequence

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.games.scopa.cards import COINS, KING_OF_COINS, SEVEN_OF_COINS, SUIT, SUITS, VALUE
from gamehall.games.scopa.variants import TEAMS, Variant

PRIMIERA_POINTS = {7: 21, 6: 18, 1: 16, 5: 15, 4: 14, 3: 13, 2: 12, 8: 10, 9: 10, 10: 10}
ALL_COINS = 10
_SHOWN_AS_SCOPA = (pb.CATEGORY_SCOPA, pb.CATEGORY_PICCOLA, pb.CATEGORY_GRANDE)


def coins(pile: bytes) -> set[int]:
    return {VALUE[card] for card in pile if SUIT[card] == COINS}


def primiera(pile: bytes) -> int:
    """The sum of the best card of each suit."""
    best = [0] * len(SUITS)
    for card in pile:
        best[SUIT[card]] = max(best[SUIT[card]], PRIMIERA_POINTS[VALUE[card]])
    return sum(best)


def _eligible_primiera(pile: bytes) -> int:
    return primiera(pile) if len({SUIT[card] for card in pile}) == len(SUITS) else 0


def piccola(coin_values: set[int]) -> int:
    """The ace, 2 and 3 of coins score 3, and each further coin of the run up to the 7 adds 1."""
    run = 0
    while run < 7 and run + 1 in coin_values:
        run += 1
    return run if run >= 3 else 0


def grande(coin_values: set[int]) -> int:
    return 5 if coin_values >= {8, 9, 10} else 0


def _points(variant: Variant, pile: bytes, rival: bytes, scopas: int) -> Iterator[tuple[pb.Category.ValueType, int]]:
    """A tied category scores for nobody."""
    yield pb.CATEGORY_CARDS, len(pile) > len(rival)
    yield pb.CATEGORY_COINS, len(coins(pile)) > len(coins(rival))
    yield pb.CATEGORY_SEVEN_OF_COINS, SEVEN_OF_COINS in pile
    yield pb.CATEGORY_PRIMIERA, _eligible_primiera(pile) > _eligible_primiera(rival)
    yield pb.CATEGORY_SCOPA, scopas
    if variant.re_bello:
        yield pb.CATEGORY_RE_BELLO, KING_OF_COINS in pile
    if variant.coin_runs:
        yield pb.CATEGORY_PICCOLA, piccola(coins(pile))
        yield pb.CATEGORY_GRANDE, grande(coins(pile))


def lead(variant: Variant, pile: bytes, rival: bytes) -> int:
    """By how many points a pile beats its rival, sweeps aside."""
    ours, theirs = _points(variant, pile, rival, 0), _points(variant, rival, pile, 0)
    return sum(points for _, points in ours) - sum(points for _, points in theirs)


def score_deal(variant: Variant, piles: Sequence[bytes], scopas: Sequence[int], totals: Sequence[int]) -> pb.DealResult:
    result = pb.DealResult()
    for team, pile in enumerate(piles):
        points = {category: int(each) for category, each in _points(variant, pile, piles[1 - team], scopas[team])}
        result.awards.extend(
            pb.Award(team=team, category=category, points=each) for category, each in points.items() if each
        )
        result.summaries.add(
            cards=len(pile),
            primiera=primiera(pile),
            seven_of_coins=points[pb.CATEGORY_SEVEN_OF_COINS],
            coins=len(coins(pile)),
            scopa=sum(points.get(category, 0) for category in _SHOWN_AS_SCOPA),
            re_bello=points.get(pb.CATEGORY_RE_BELLO, 0),
            partial=sum(points.values()),
            total=totals[team] + sum(points.values()),
        )
    return result


def winner(variant: Variant, summaries: Sequence[pb.Summary], target: int) -> pb.Winner | None:
    """Teams that are level play on, however far past the target."""
    for team in range(TEAMS):
        if variant.coin_runs and summaries[team].coins == ALL_COINS:
            return pb.Winner(team=team, reason=pb.WIN_REASON_ALL_COINS)
    for team in range(TEAMS):
        if summaries[team].total >= target and summaries[team].total > summaries[1 - team].total:
            return pb.Winner(team=team, reason=pb.WIN_REASON_TARGET)
    return None
