"""Each recipe of the cookbook, counted again from the plain replay of the XML.

A count takes one game and the name `me`, and yields a group with some figures. A figure that is
named like a count is added up, and any other is averaged, without its Nones.
"""

import datetime as dt
from collections import Counter, defaultdict

from etl.mahjong.yaku import YAKU_NAMES
from tests.tables.plain_turns import numbers
from tests.tables.plain_waits import kinds_of, wait_shape

ENDINGS = {
    **{None: "exhaustive", "nm": "nagashi", "yao9": "nine_terminals", "kaze4": "four_winds"},
    **{"reach4": "four_riichi", "kan4": "four_kans", "ron3": "triple_ron"},
}
COUNTS = {}


def recipe(title, players=(4,), then=lambda answer: answer):
    def register(count):
        def of_game(game, me):
            return count(game, me) if game.players in players else ()

        COUNTS[title] = of_game, then

    return register


def share(value):
    return {"size": 1, "mean": value}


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
    for seat in game.rows("player_rounds"):
        rates = {"win_rate": seat["won"], "deal_in_rate": seat["dealt_in"]}
        rates |= {"riichi_rate": seat["riichi"], "call_rate": seat["open_melds"] > 0}
        group = game.players, game.names[seat["seat"]] == me
        yield group, rates | {"rounds": 1, "mean_win": seat.get("points")}


@recipe("How a player wins and loses", players=(3, 4))
def _(game, me):
    for round_ in game.rounds:
        paid = sum(seat.get("points", 0) for seat in round_.player_rounds)
        for seat in round_.player_rounds:
            group = game.players, game.names[seat["seat"]] == me
            loss = {
                "deal_ins": seat["dealt_in"],
                "mean_deal_in": paid if seat["dealt_in"] else None,
            }
            yield group, {"wins": seat["won"], "tsumo_rate": None, "dama_rate": None} | loss
            if seat["won"]:
                is_tsumo = not any(other["dealt_in"] for other in round_.player_rounds)
                is_dama = not seat["riichi"] and not seat["open_melds"]
                yield group, {"tsumo_rate": is_tsumo, "dama_rate": is_dama}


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


@recipe("Rating over time", players=(3, 4))
def _(game, me):
    for name, rate in zip(game.names, game.rates, strict=False):
        if name == me and game.hour:
            day = (dt.datetime.strptime(game.hour, "%Y%m%d%H") - dt.timedelta(hours=9)).date()
            yield (game.players, day), share(rate)


@recipe("Luck in deals")
def _(game, me):
    for seat in game.rows("player_rounds"):
        figures = {name: seat[name] for name in ("start_shanten", "start_dora")}
        yield game.names[seat["seat"]] == me, figures


def luck(answer):
    draws, useful, result = Counter(), Counter(), defaultdict(Counter)
    for (is_me, *alike), row in answer.items():
        draws[is_me] += row["size"]
        draws[*alike] += row["size"]
        useful[*alike] += row["size"] * row["mean"]
    for (is_me, *alike), row in answer.items():
        weight = row["size"] / draws[is_me]
        result[is_me]["useful"] += weight * row["mean"]
        result[is_me]["expected"] += weight * useful[*alike] / draws[*alike]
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
        yield turn["turn"], {wait_shape(turn): seat["won"]}


@recipe("Chasing riichi")
def _(game, me):
    for turn, seat in riichis(game):
        rates = {"win_rate": seat["won"], "deal_in_rate": seat["dealt_in"]}
        figures = {"riichis": 1, "mean_score_delta": seat["score_delta"]}
        yield turn["riichi_opponents"], rates | figures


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
    for turn in game.rows("turns"):
        if turn["riichi_opponents"] == 1:
            group = turn["tile_class"], turn["safety"], turn["kabe"]
            yield group, {"discards": 1, "deal_in_rate": turn["dealt_in"]}


@recipe("Deal-ins against open hands and dama")
def _(game, me):
    for row in game.rows("opponents"):
        is_quiet = row["opponent_waits_mask"] and not row["opponent_in_riichi"]
        if kind := "open" if row["opponent_open_melds"] else is_quiet and "dama":
            yield (kind, row["safety"]), {"discards": 1, "deal_in_rate": row["ronned"]}


def against_riichi(reading):
    def count(game, me):
        for row in game.rows("opponents"):
            if row["opponent_in_riichi"] and row["safety"] == "non_suji":
                yield (row["turn_row"]["tile_class"], row[reading]), share(row["ronned"])

    return count


def held_against_one_riichi(safety, *keys):
    def count(game, me):
        for row in game.rows("candidates"):
            if row["safety"] == safety and row["turn_row"]["riichi_opponents"] == 1:
                group = tuple(row[key] for key in keys)
                yield group if len(keys) > 1 else group[0], share(row["would_deal_in"])

    return count


recipe("Early outside discards")(against_riichi("early_outside"))
recipe("Matagi-suji")(against_riichi("matagi"))
recipe("The danger of dora")(held_against_one_riichi("non_suji", "tile_class", "is_dora"))
recipe("The danger of honours by copies seen")(held_against_one_riichi("honor", "copies_seen"))


@recipe("What a tedashi tells")
def _(game, me):
    for turn in game.rows("turns"):
        if 1 <= turn["open_melds"] <= 3 and 7 <= turn["turn"] <= 12:
            latest_first = f"{turn['river_tsumogiri']:0{turn['turn']}b}"
            since = len(latest_first) - len(latest_first.lstrip("1"))
            yield (turn["open_melds"], min(since, 4)), share(turn["shanten"] == 0)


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


@recipe("Tenpai by number of calls, riichi apart")
def _(game, me):
    for turn in game.rows("turns"):
        if not turn["in_riichi"]:
            yield turn["turn"], {turn["open_melds"]: turn["shanten"] == 0}


@recipe("Shanten and ukeire by turn")
def _(game, me):
    for turn in game.rows("turns"):
        means = {"mean_shanten": turn["shanten"], "mean_ukeire": turn["ukeire"]}
        yield turn["turn"], means | {"turns": 1}


@recipe("The worth of the deal")
def _(game, me):
    for seat in game.rows("player_rounds"):
        yield seat["start_shanten"], {name: seat[name] for name in ("won", "score_delta")}


@recipe("What is cut from the shape 4556")
def _(game, me):
    for turn in game.rows("turns"):
        suit, rank = divmod(turn["discard_id"] // 4, 9)
        if suit < 3 and rank in (3, 4, 5) and not turn["riichi_opponents"]:
            held = [kind % 9 + 1 for kind in kinds_of(turn["hand_before"]) if kind // 9 == suit]
            if [number for number in held if 2 <= number <= 8] == [4, 5, 5, 6]:
                yield str(rank + 1), {"size": 1}


@recipe("Pon or pass on a yakuhai, by shanten")
def _(game, me):
    for offer in game.rows("pon_offers"):
        is_free = not (offer["ronned"] or offer["could_ron"] or offer["offline"])
        if offer["is_yakuhai"] and offer["held"] == 2 and is_free:
            yield offer["shanten"], share(offer["took"])


def shares_of_wins(answer):
    wins = answer.pop(None)["size"]
    return {yaku: {"share": row["size"] / wins} for yaku, row in answer.items()}


@recipe("Yaku frequency", then=shares_of_wins)
def _(game, me):
    for win in (tag for tag in game.rows("ending") if tag.tag == "AGARI"):
        yield None, {"size": 1}
        if win.get("yakuman"):
            ids = numbers(win, "yakuman")
        else:
            listed = numbers(win, "yaku")
            ids = [id_ for id_, han in zip(listed[::2], listed[1::2], strict=True) if han]
        yield from ((YAKU_NAMES[id_], {"size": 1}) for id_ in ids)


@recipe("Hand value")
def _(game, me):
    for seat in game.rows("player_rounds"):
        if seat["won"]:
            yield (seat["is_dealer"], seat["riichi"]), share(seat["points"])


@recipe("How rounds end", players=(3, 4))
def _(game, me):
    for tag in (round_.ending[0] for round_ in game.rounds):
        won = "tsumo" if tag.get("who") == tag.get("fromWho") else "ron"
        result = won if tag.tag == "AGARI" else ENDINGS[tag.get("type")]
        yield game.players, {name: name == result for name in ["ron", "tsumo", *ENDINGS.values()]}


def places(game, seat):
    return {place: game.placements[seat["seat"]] == place for place in (1, 2, 3, 4)}


@recipe("Placement odds at all-last")
def _(game, me):
    for round_ in [round_ for round_ in game.rounds if round_.is_all_last][:1]:
        for seat in round_.player_rounds:
            yield (seat["start_rank"], seat["is_dealer"]), places(game, seat)


@recipe("Placement odds by score gap")
def _(game, me):
    bands = {0: "<2000", 2000: "2000-3900", 4000: "4000-7900", 8000: "8000-11900", 12000: "12000+"}
    for round_ in game.rounds:
        for seat in round_.player_rounds:
            if game.bits & 8 and round_.number == 4 and seat["start_rank"] == 1:
                yield band(seat["gap_below"], bands), places(game, seat)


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
