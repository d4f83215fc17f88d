"""Questions about the rules that touch no match."""

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.api.scopa.v1 import scopa_service_pb2 as rpc
from gamehall.engine import Invalid
from gamehall.games.scopa import rules, scoring
from gamehall.games.scopa.cards import ACE, KING, MATTA, name, read_card, read_cards
from gamehall.games.scopa.options import target_score
from gamehall.games.scopa.variants import TEAMS, VARIANTS, Variant, variant_named

# No game reaches more than 13, and the takes of a fuller table run into thousands.
MAX_TABLE = 20
MAX_SCOPAS = 1000
MAX_PREVIOUS_TOTAL = 1_000_000


def variants(request: rpc.VariantsRequest) -> rpc.VariantsResponse:
    wanted = [variant_named(request.variant)] if request.variant.strip() else VARIANTS.values()
    return rpc.VariantsResponse(variants=[variant.info() for variant in wanted])


def takes(request: rpc.TakesRequest) -> rpc.TakesResponse:
    variant = variant_named(request.variant)
    if not request.HasField("card"):
        raise Invalid("MISSING_FIELD", "card is required", field="card")
    card = read_card(request.card, "card")
    table = read_cards(request.table, "table", bytes([card]))
    if len(table) > MAX_TABLE:
        raise Invalid("TOO_MANY_CARDS", f"the table has {len(table)} cards; the limit is {MAX_TABLE}", field="table")
    given = {card: request.card, **dict(zip(table, request.table, strict=True))}
    found = rules.takes(variant, table, card, _matta_value(variant, given))
    return rpc.TakesResponse(takes=[pb.Take(cards=[given[each] for each in take]) for take in found])


def _matta_value(variant: Variant, given: dict[int, pb.Card]) -> int:
    for card, each in given.items():
        if each.new_value and not (variant.matta and card == MATTA):
            raise Invalid("INVALID_CARD", f"{name(card)} is not wild in {variant.name}, so it takes no new value")
        if each.new_value > KING:
            raise Invalid(
                "INVALID_CARD", f"{name(card)} has new value {each.new_value}; values go from {ACE} to {KING}"
            )
    return given[MATTA].new_value if MATTA in given else 0


def score(request: rpc.ScoreRequest) -> rpc.ScoreResponse:
    variant, teams = variant_named(request.variant), request.teams
    target = target_score(variant, request.target_score)
    if len(teams) != TEAMS:
        raise Invalid("TEAM_SHAPE", f"a deal is scored for {TEAMS} teams, not {len(teams)}", field="teams")
    piles: list[bytes] = []
    for index, team in enumerate(teams):
        piles.append(read_cards(team.cards, f"teams[{index}].cards", b"".join(piles)))
        for field, limit in (("scopas", MAX_SCOPAS), ("previous_total", MAX_PREVIOUS_TOTAL)):
            if getattr(team, field) > limit:
                raise Invalid("OUT_OF_RANGE", f"{field} may be at most {limit}", field=f"teams[{index}].{field}")
    scopas, totals = [team.scopas for team in teams], [team.previous_total for team in teams]
    summaries = scoring.score_deal(variant, piles, scopas, totals).summaries
    winner = scoring.winner(variant, summaries, target)
    return rpc.ScoreResponse(summaries=summaries, winner_team=winner.team if winner else None)
