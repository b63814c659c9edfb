"""Fit the expert's weights to self-play, and write them to etl/players/expert/weights.json.

    python -m scripts.tune_expert --players 4 --steps 40

Each round is played twice from the same scores and wall: once with all weights nudged at random,
and once with the opposite nudges. The difference in the expected final place says which way is
better. The opponents are the other CPU players. No log of Tenhou's is read.
"""

import argparse
import json
import math
from pathlib import Path

import numpy as np

from etl.jit.records import new_array
from etl.mahjong.bits import has
from etl.mahjong.rules import rank_of, rule_bits_of
from etl.mahjong.tiles import NONE, TILES, kind_of, kinds_in_play
from etl.players.expert import weights as weights_module
from etl.players.expert.weights import fitted_weights
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer
from etl.referee.match import Match, start_match
from etl.selfplay.game import play_round

FILE = Path(weights_module.__file__).with_suffix(".json")
NUDGE = 0.2  # of a weight's logarithm
SWING = {3: 5500, 4: 3900}  # as the weight of that name, but fixed, since it is the judge here
DEAL = 500  # the points that each turn as dealer still to come is worth
KEPT = ("raw_points",)  # the judge counts places alone, and would have points ignored
SHARES = ("dora_kept", "lone_dora", "second_route", "carry_over", "backing")  # at most 1


class Table:
    """One expert against other CPU players, in a seat that moves on with each game."""

    def __init__(self, players, opponents, random):
        self.players, self.opponents, self.random = players, opponents, random
        self.tiles = np.array(
            [tile for tile in range(TILES) if has(kinds_in_play(players), kind_of(tile))], np.uint8
        )
        self.matches, self.cpus = new_array(Match, 2), new_array(CpuPlayer, players)
        self.bytes = self.matches.view(np.uint8).reshape(2, -1)  # numpy copies records slowly
        self.seat = 0
        self._start()

    def _start(self):
        self.seat = (self.seat + 1) % self.players
        names = list(self.random.choice(self.opponents, self.players))
        names[self.seat] = "expert"
        self.cpus["style"] = [style_fields(str(name)) for name in names]
        own = self.cpus["style"]["weights"][self.seat, self.players - 3 :]
        self.weights = own[:1].view(np.float64)
        self.bytes[0] = 0
        rule_bits = rule_bits_of(self.players, "south")
        start_match(self.matches[0], rule_bits, int(self.random.integers(1 << 30)))

    def play_twice(self, first, second):
        """The expected place after a round and whether the expert dealt in, for both weights."""
        # Read-only like the walls of `simulate`, so that the same compiled code serves both.
        wall, results = np.frombuffer(self.random.permutation(self.tiles).tobytes(), np.uint8), []
        self.bytes[1] = self.bytes[0]
        for index, weights in enumerate((first, second)):
            self.weights[:] = weights
            play_round(self.matches[index : index + 1], wall, self.cpus)
            match = self.matches[index]
            board = match["state"]["board"]
            dealt_in = board["actor"] == self.seat and board["winners"] & ~(1 << self.seat) != 0
            results.append((self._expected_place(match["upcoming"]), dealt_in))
        if self.matches[0]["upcoming"]["number"] == NONE:
            self._start()
        return results

    def _expected_place(self, upcoming):
        number, scores = int(upcoming["number"]), upcoming["scores"].tolist()[: self.players]
        if number == NONE:
            return rank_of(scores, self.seat, self.players)
        left = max((2 - number // 4) * self.players - number % 4, 1)
        for ahead in range(left):
            scores[(number % 4 + ahead) % self.players] += DEAL
        spread = SWING[self.players] * math.sqrt(left)
        gaps = [(score - scores[self.seat]) / spread for score in scores]
        return 0.5 + sum(1 / (1 + math.exp(-gap)) for gap in gaps)


def tune(arguments):
    random = np.random.default_rng(arguments.seed)
    table = Table(arguments.players, arguments.against.split(","), random)
    fitted = fitted_weights(arguments.players)
    logs = np.log(list(fitted.values()))
    free = np.array([name not in KEPT for name in fitted])
    tops = np.array([0.0 if name in SHARES else np.inf for name in fitted])
    for step in range(arguments.steps):
        signs = random.choice([-1.0, 1.0], (arguments.rounds, len(logs))) * free
        nudged = zip(np.exp(logs + NUDGE * signs), np.exp(logs - NUDGE * signs), strict=True)
        results = np.array([table.play_twice(*pair) for pair in nudged], float)
        losses = results[:, :, 0] + arguments.caution * results[:, :, 1]
        differences = losses[:, 0] - losses[:, 1]
        # In standard errors, so that a weight moves as far as the evidence for it goes.
        evidence = differences @ signs / np.sqrt(differences @ differences)
        rate = arguments.rate * (1 - 0.7 * step / arguments.steps)
        logs = np.minimum(logs - rate * np.clip(evidence, -4, 4), tops)
        place, deal_ins = results.mean(axis=(0, 1))
        print(f"step {step}: expected place {place:.3f}, deal-ins {deal_ins:.3f}", flush=True)
        save(arguments.players, dict(zip(fitted, np.exp(logs), strict=True)))


def save(players, weights):
    stored = json.loads(FILE.read_text())
    stored[str(players)] = {name: float(f"{value:.4g}") for name, value in weights.items()}
    FILE.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--players", type=int, default=4, choices=(3, 4))
    add("--against", default="balanced", help="the opponents are drawn from these: A,B")
    add("--steps", type=int, default=40)
    add("--rounds", type=int, default=4000, help="in each step")
    add("--rate", type=float, default=0.04, help="a weight's move for each standard error")
    add("--caution", type=float, default=0.05, help="places that a deal-in costs beyond its points")
    add("--seed", type=int, default=0)
    tune(parser.parse_args())
