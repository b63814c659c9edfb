"""Each recipe of the cookbook, counted again from the plain replay of the XML.

A count takes one game and the name `me`, and yields a group with some figures. A figure that is
named like a count is added up, and any other is averaged, without its Nones. `mean` stands for
the only figure of an estimate.
"""

import datetime as dt
from collections import Counter, defaultdict

from etl.mahjong.yaku import YAKU_NAMES
from tests.tables.plain_columns import kinds_in
from tests.tables.plain_turns import numbers
from tests.tables.plain_waits import kinds_of, wait_shape

ENDINGS = {
    **{None: "exhaustive", "nm": "nagashi", "yao9": "nine_terminals", "kaze4": "four_winds"},
    **{"reach4": "four_riichi", "kan4": "four_kans", "ron3": "triple_ron"},
}
GAPS = {0: "<2000", 2000: "2000-3900", 4000: "4000-7900", 8000: "8000-11900", 12000: "12000+"}
COUNTS, OF_BOTH_SIZES = {}, set()


def recipe(title, players=(4,), then=lambda answer: answer):
    def register(count):
        def of_game(game, me):
            return count(game, me) if game.players in players else ()

        COUNTS[title] = of_game, then
        if 3 in players:
            OF_BOTH_SIZES.add(title)

    return register


def share(value):
    return {"rows": 1, "mean": value}


def band(points, bands):
    return bands[max(least for least in bands if least <= points)]


def turns(game):
    """Each turn, with its seat's round."""
    for round_ in game.rounds:
        for turn in round_.turns:
            yield turn, round_.player_rounds[turn["seat"]]


def riichis(game):
    return ((turn, seat) for turn, seat in turns(game) if turn["riichi_declared"])


def by_turn(game, table):
    """Each turn that has rows in this table, with its seat's round and those rows."""
    for round_ in game.rounds:
        rows = defaultdict(list)
        for row in getattr(round_, table):
            rows[row["event_index"]].append(row)
        for found in rows.values():
            yield found[0]["turn_row"], round_.player_rounds[found[0]["seat"]], found


@recipe("A player's rates beside everyone else's", players=(3, 4))
def _(game, me):
    for round_ in game.rounds:
        paid = sum(seat.get("points", 0) for seat in round_.player_rounds)
        is_tsumo = not any(seat["dealt_in"] for seat in round_.player_rounds)
        for seat in round_.player_rounds:
            row = {"rounds": 1, "wins": seat["won"], "deal_ins": seat["dealt_in"]}
            row |= {"win_rate": seat["won"], "deal_in_rate": seat["dealt_in"]}
            row |= {"riichi_rate": seat["riichi"], "call_rate": seat["open_melds"] > 0}
            if seat["won"]:
                is_dama = not seat["riichi"] and not seat["open_melds"]
                row |= {"mean_win": seat["points"], "tsumo_rate": is_tsumo, "dama_rate": is_dama}
            if seat["dealt_in"]:
                row["mean_deal_in"] = paid
            yield (game.players, game.names[seat["seat"]] == me), row


def stable_dans(answer):
    """The mean change of rank points falls in a straight line with the dan: find its zero."""
    for row in answer.values():
        first, second = row.pop("at 1 dan"), row.pop("at 2 dan")
        row["stable_dan"] = 1 + first / (first - second) if first != second else None
    return answer


@recipe("Placements and stable dan", players=(3, 4), then=stable_dans)
def _(game, me):
    is_ranked = game.bits & 1 and not game.bits & 0xE00 and not game.lobby
    gains = {  # for the places but the last, in an east-south game
        0x00: {4: [30, 15, 0], 3: [45, 0]},
        0x80: {4: [60, 15, 0], 3: [75, 0]},
        0x20: {4: [75, 30, 0], 3: [105, 0]},
        0xA0: {4: [90, 45, 0], 3: [135, 0]},
    }[game.bits & 0xA0][game.players]
    for name, place, score in zip(game.names, game.placements, game.final_scores, strict=True):
        row = {"games": 1, "mean_placement": place, "bust_rate": score < 0}
        row |= {"second_rate": place == 2, "third_rate": place == 3}
        for dan, loss in (1, -45), (2, -60):
            points = [*gains, loss][place - 1] * (3 if game.bits & 8 else 2) / 3
            row[f"at {dan} dan"] = points if is_ranked else None
        yield (game.players, name or None), row


@recipe("Rating over time")
def _(game, me):
    for name, rate in zip(game.names, game.rates, strict=False):
        if name == me and game.hour:
            yield dt.datetime.strptime(game.hour, "%Y%m%d%H").date(), share(rate)


@recipe("Luck in deals")
def _(game, me):
    for seat in game.rows("player_rounds"):
        figures = {name: seat[name] for name in ("start_shanten", "start_dora")}
        yield game.names[seat["seat"]] == me, figures


def luck(answer):
    draws, useful, result = Counter(), Counter(), defaultdict(Counter)
    for (is_me, *alike), row in answer.items():
        draws[is_me] += row["rows"]
        draws[*alike] += row["rows"]
        useful[*alike] += row["rows"] * row["mean"]
    for (is_me, *alike), row in answer.items():
        expected = useful[*alike] / draws[*alike]
        result[is_me]["luck"] += row["rows"] / draws[is_me] * (row["mean"] - expected)
    return result


@recipe("Luck in draws", then=luck)
def _(game, me):
    for round_ in game.rounds:
        previous = {}
        for turn in round_.turns:
            last, previous[turn["seat"]] = previous.get(turn["seat"]), turn
            if last and last["shanten"] > 0 and turn["draw"]:
                group = game.names[turn["seat"]] == me, last["ukeire"], turn["turn"]
                yield group, share(turn["shanten_before"] < last["shanten"])


@recipe("Riichi win rate by turn and wait shape")
def _(game, me):
    for turn, seat in riichis(game):
        yield (turn["turn"], wait_shape(turn)), {"riichis": 1, "win_rate": seat["won"]}


@recipe("Chasing riichi")
def _(game, me):
    for turn, seat in riichis(game):
        rates = {"win_rate": seat["won"], "deal_in_rate": seat["dealt_in"]}
        figures = {"riichis": 1, "mean_score_delta": seat["score_delta"]}
        yield turn["riichi_opponents"], rates | figures


@recipe("The leader's riichi rate by the size of the lead")
def _(game, me):
    for seat in game.rows("player_rounds"):
        if seat["start_rank"] == 1:
            yield band(seat["gap_below"], GAPS), {"rounds": 1, "riichi_rate": seat["riichi"]}


def first_chances(game):
    for turn, seat, waits in by_turn(game, "waits"):
        if turn["first_tenpai"] and turn["can_riichi"] and not turn["is_dealer"]:
            yield turn, seat, waits


@recipe("Riichi or dama, by value and wait")
def _(game, me):
    bands = {0: "no yaku", 1000: "<2600", 2600: "2600-5100", 5200: "5200-7600", 7700: "7700+"}
    for turn, seat, waits in first_chances(game):
        if not turn["riichi_opponents"]:
            value = band(max(wait["dama_points"] or 0 for wait in waits), bands)
            choice = "riichi" if turn["riichi_declared"] else "dama"
            row = {f"{choice}_win_rate": seat["won"], f"{choice}_score_delta": seat["score_delta"]}
            yield (wait_shape(turn), value), row | {"hands": 1, "riichi_rate": choice == "riichi"}


@recipe("What riichi adds to a ron")
def _(game, me):
    for _, _, waits in first_chances(game):
        for wait in (wait for wait in waits if wait["unseen"]):
            yield wait["dama_points"] or 0, share(wait["riichi_points"])


@recipe("How often a riichi waits on 1m")
def _(game, me):
    for turn, _ in riichis(game):
        yield wait_shape(turn), {"on_1m": turn["waits_mask"] & 1}


@recipe("Push or fold, by shanten and dealer")
def _(game, me):
    for turn, seat, tiles in by_turn(game, "candidates"):
        least = min(tile["shanten"] for tile in tiles)
        safe = [tile["shanten"] for tile in tiles if tile["safety"] == "genbutsu"]
        if safe and least not in safe:
            choice = "fold" if turn["shanten"] > least else "push"
            row = {"turns": 1, "fold_rate": choice == "fold"}
            group = turn["shanten_before"], turn["is_dealer"]
            yield group, row | {f"{choice}_score_delta": seat["score_delta"]}


@recipe("Deal-ins against riichi by tile, suji and kabe")
def _(game, me):
    for row in game.rows("opponents"):
        if row["opponent_in_riichi"] and (turn := row["turn_row"])["riichi_opponents"] == 1:
            group = turn["tile_class"], turn["safety"], turn["kabe"]
            yield group, {"discards": 1, "deal_in_rate": row["ronned"]}


def against_quiet_tenpai(is_open):
    def count(game, me):
        for row in game.rows("opponents"):
            is_quiet = row["opponent_shanten"] == 0 and not row["opponent_in_riichi"]
            if is_quiet and bool(row["opponent_open_melds"]) == is_open:
                yield row["safety"], {"discards": 1, "deal_in_rate": row["ronned"]}

    return count


recipe("Deal-ins against open hands in tenpai")(against_quiet_tenpai(is_open=True))
recipe("Deal-ins against dama")(against_quiet_tenpai(is_open=False))


@recipe("The danger of a non-suji tile by the number of live suji")
def _(game, me):
    for row in game.rows("opponents"):
        if row["opponent_in_riichi"] and row["safety"] == "non_suji":
            yield row["live_suji"], share(row["ronned"])


@recipe("The danger by distance from the dora")
def _(game, me):
    for row in game.rows("candidates"):
        if row["safety"] == "non_suji" and row["turn_row"]["riichi_opponents"] == 1:
            (dora, *more), (kind,) = map(kinds_of, [row["turn_row"]["visible_dora"], row["tile"]])
            if not more and dora // 9 == kind // 9:
                yield abs(kind - dora), share(row["would_deal_in"])


@recipe("The danger of honours")
def _(game, me):
    for round_ in game.rounds:
        riichis = (row for row in round_.opponents if row["opponent_in_riichi"])
        waits = {row["event_index"]: kinds_in(row["opponent_waits_mask"]) for row in riichis}
        for row in round_.candidates:
            if row["safety"] == "honor" and row["turn_row"]["riichi_opponents"] == 1:
                is_wait = kinds_of(row["tile"])[0] in waits[row["event_index"]]
                yield (row["copies_held"], row["copies_seen"]), share(is_wait)


def against_riichi(reading):
    def count(game, me):
        for row in game.rows("opponents"):
            if row["opponent_in_riichi"] and row["safety"] == "non_suji":
                yield (row["turn_row"]["tile_class"], row[reading]), share(row["ronned"])

    return count


recipe("Early outside discards")(against_riichi("early_outside"))
recipe("Matagi-suji")(against_riichi("matagi"))


@recipe("What a tedashi tells")
def _(game, me):
    for turn in game.rows("turns"):
        if 1 <= turn["open_melds"] <= 3 and 7 <= turn["turn"] <= 12:
            latest_first = f"{turn['river_tsumogiri']:0{turn['turn']}b}"
            since = len(latest_first) - len(latest_first.lstrip("1"))
            group = turn["open_melds"], turn["draw"] is None, min(since, 4)
            yield group, share(turn["shanten"] == 0)


@recipe("The last tedashi before a riichi")
def _(game, me):
    for turn, _ in riichis(game):
        if tile := turn["last_tedashi"]:
            suits = {"mpsz"[kind // 9] for kind in kinds_of(turn["waits"])}
            yield tile[1], share(tile[1] in suits)


@recipe("A suit that is missing from the river")
def _(game, me):
    for turn, _ in riichis(game):
        in_river = sum(kind // 9 == 1 for kind in kinds_of(turn["river"]))
        yield in_river, share(turn["waits_mask"] >> 9 & 511 != 0)


@recipe("Shanten, tenpai and ukeire by turn and calls")
def _(game, me):
    for turn in game.rows("turns"):
        if not turn["in_riichi"]:
            row = {"turns": 1, "mean_shanten": turn["shanten"], "mean_ukeire": turn["ukeire"]}
            yield (turn["turn"], turn["open_melds"]), row | {"tenpai_rate": turn["shanten"] == 0}


@recipe("The worth of the deal")
def _(game, me):
    for seat in game.rows("player_rounds"):
        yield seat["start_shanten"], {name: seat[name] for name in ("won", "score_delta")}


@recipe("What is cut from the shape 4556")
def _(game, me):
    for turn in game.rows("turns"):
        suit, rank = divmod(turn["discard_id"] // 4, 9)
        is_forced = turn["in_riichi"] and not turn["riichi_declared"]
        if suit < 3 and rank in (3, 4, 5) and not (turn["riichi_opponents"] or is_forced):
            held = [kind % 9 + 1 for kind in kinds_of(turn["hand_before"]) if kind // 9 == suit]
            if [number for number in held if 2 <= number <= 8] == [4, 5, 5, 6]:
                yield (), share(rank == 4)


@recipe("Pon or pass on a yakuhai, by shanten")
def _(game, me):
    for offer in game.rows("pon_offers"):
        is_free = not (offer["ronned"] or offer["could_ron"] or offer["offline"])
        if offer["is_yakuhai"] and offer["held"] == 2 and is_free:
            yield offer["shanten"], share(offer["took"])


def shares_of_wins(answer):
    wins = answer.pop(None)["rows"]
    return {yaku: {"share": row["rows"] / wins} for yaku, row in answer.items()}


@recipe("Yaku frequency", then=shares_of_wins)
def _(game, me):
    for win in (tag for tag in game.rows("ending") if tag.tag == "AGARI"):
        yield None, {"rows": 1}
        if win.get("yakuman"):
            ids = numbers(win, "yakuman")
        else:
            listed = numbers(win, "yaku")
            ids = [id_ for id_, han in zip(listed[::2], listed[1::2], strict=True) if han]
        yield from ((YAKU_NAMES[id_], {"rows": 1}) for id_ in ids)


@recipe("Hand value")
def _(game, me):
    for seat in game.rows("player_rounds"):
        if seat["won"]:
            yield (seat["is_dealer"], seat["riichi"]), share(seat["points"])


@recipe("How rounds end", players=(3, 4))
def _(game, me):
    for tag in (round_.ending[0] for round_ in game.rounds):
        won = "tsumo" if tag.get("who") == tag.get("fromWho") else "ron"
        yield (game.players, won if tag.tag == "AGARI" else ENDINGS[tag.get("type")]), {"count": 1}


@recipe("The win rate by rank at the deal")
def _(game, me):
    for seat in game.rows("player_rounds"):
        yield seat["start_rank"], {"rounds": 1, "win_rate": seat["won"]}


def places(game, seat, *group):
    for place in (1, 2, 3, 4):
        yield (*group, place), {"share": game.placements[seat["seat"]] == place}


@recipe("Placement odds at all-last")
def _(game, me):
    for round_ in [round_ for round_ in game.rounds if round_.is_all_last][:1]:
        for seat in round_.player_rounds:
            yield from places(game, seat, seat["start_rank"], seat["is_dealer"])


@recipe("Placement odds by score gap")
def _(game, me):
    for round_ in game.rounds:
        for seat in round_.player_rounds:
            if game.bits & 8 and round_.number == 4 and seat["start_rank"] == 1:
                yield from places(game, seat, band(seat["gap_below"], GAPS))


@recipe("Joining tables")
def _(game, me):
    for round_ in game.rounds:
        for turn in round_.turns:
            rank = round_.player_rounds[turn["seat"]]["start_rank"]
            yield (rank, round_.is_all_last), share(turn["dealt_in"])


@recipe("Sets of tiles in SQL", players=(3, 4))
def _(game, me):
    for turn, _ in riichis(game):
        waits = kinds_of(turn["waits"])
        yield game.players, {"on_14p": waits == [9, 12], "on_1p": 9 in waits}
