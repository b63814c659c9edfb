"""An mjai bot that knows the game only through riichienv: `riichienv_bot.py SEAT arrays|lines`."""

import json
import random
import sys

from riichienv import GameRule, RiichiEnv, calculate_shanten

EAGER = ("hora", "reach", "kita", "ankan", "kakan", "daiminkan", "ryukyoku")


class Bot:
    def __init__(self, seat):
        self.seat, self.random = seat, random.Random(seat)

    def react(self, event):
        if event["type"] == "start_game":
            assert event.pop("id") == self.seat  # riichienv would take it for the game's
            mode = f"{len(event['names'])}p-red-{'east' if event['kyoku_first'] else 'half'}"
            self.table = RiichiEnv(mode, rule=GameRule.default_tenhou())
        elif event["type"] == "start_kyoku":
            assert ["?" not in hand for hand in event["tehais"]].count(True) == 1
        elif event["type"] == "tsumo":
            assert (event["pai"] == "?") == (event["actor"] != self.seat)
        seen = self.table.observe_event(event, self.seat)
        if seen is None or event.get("can_act") is False:
            return None
        return json.loads(max(seen.legal_actions(), key=lambda a: self.worth(a, seen)).to_mjai())

    def worth(self, action, seen):
        type_ = json.loads(action.to_mjai())["type"]
        if type_ == "dahai":
            kept = [tile for tile in seen.hand if tile != action.tile]
            return self.random.random() - calculate_shanten(kept) - 2
        return (
            9 - EAGER.index(type_)
            if type_ in EAGER
            else self.random.random() + 0.7 * (type_ == "none")
        )


if __name__ == "__main__":
    bot = Bot(int(sys.argv[1]))
    for line in sys.stdin:
        if sys.argv[2] == "arrays":
            answer = [bot.react(event) for event in json.loads(line)][-1] or {"type": "none"}
        else:
            answer = bot.react(json.loads(line))
        if answer:
            print(json.dumps(answer), flush=True)
