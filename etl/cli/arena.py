"""Measure a policy or a CPU player: it plays each set of walls once from every seat."""

import argparse
import json
import math
import sys
from contextlib import redirect_stdout

POLICY_HELP = "module:function, file.py:function, or a CPU player's name, such as balanced"
HISTORY_HELP = "give the policy tokens for the round's last N events"

_LINES = {
    "mean_placement": ("mean place", ".3f"),
    "mean_points": ("mean points", "+.1f"),
    "first_rate": ("first", ".1%"),
    "second_rate": ("second", ".1%"),
    "third_rate": ("third", ".1%"),
    "last_rate": ("last", ".1%"),
    "win_rate": ("wins", ".1%"),
    "deal_in_rate": ("deal-ins", ".1%"),
    "riichi_rate": ("riichi", ".1%"),
    "call_rate": ("calls", ".1%"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("policy", metavar="POLICY", help=f"{POLICY_HELP}; or mjai:COMMAND, mjai-lines:COMMAND")
    add(
        "--against",
        default="balanced",
        metavar="POLICY",
        help="who takes the other seats; A,B,C names each. Default: balanced",
    )
    add("--games", type=int, default=1000, metavar="N", help="rounded up to whole sets; 1000")
    add("--players", type=int, default=4, choices=(3, 4), metavar="3|4", help="default: 4")
    add("--length", default="south", metavar="east|south", help="default: south")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same walls")
    add("--history", type=int, metavar="N", help=HISTORY_HELP)
    add("--logs", metavar="DIR", help="save each game there as mjlog")
    add("--per-game", metavar="FILE", help="save a row for each game there, as CSV")
    add("--parallel", type=int, default=1, metavar="N", help="games at once, with mjai bots; 1")
    add("--timeout", type=float, default=10, metavar="S", help="for an mjai bot's answer; 10")
    add("--quiet", action="store_true", help="no progress bar")
    add("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> int:
    from etl.fs.paths import output_path, write_whole
    from etl.ml.env.arena import arena

    path = arguments.per_game and output_path(arguments.per_game, b"set,seat", "a table of games")
    names = (
        "against",
        "games",
        "seed",
        "logs",
        "length",
        "history",
        "parallel",
        "timeout",
        "quiet",
    )
    options = {name: getattr(arguments, name) for name in names}
    with redirect_stdout(sys.stderr):  # whatever a policy prints
        games = arena(arguments.policy, num_players=arguments.players, per_game=True, **options)
    if path:
        write_whole(path, games.to_csv(index=False).encode(), overwrite=True)
    figures = games.attrs["summary"]
    if arguments.json:
        print(json.dumps({k: v if math.isfinite(v) else None for k, v in figures.items()}))
        return 0
    print(f"{arguments.policy} against {arguments.against}, {figures['games']:,} games")
    print(f"{'':<22}95% interval")
    for name, (label, form) in _LINES.items():
        value, low, high = (format(figures[name + end], form) for end in ("", "_low", "_high"))
        print(f"{label:<12}{value:>7}   {low} to {high}")
    return 0
