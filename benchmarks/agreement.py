"""How often the CPU players choose what houou players chose."""

import numpy as np

import etl
from etl.mahjong.tiles import FACES
from etl.web.review.judges import judge
from etl.web.review.questions import find_questions
from etl.web.viewer.find import find_game

GAMES = {4: 150, 3: 75}  # by the number of players; one seat of each game is reviewed


def agreement(games, policy):
    """The share of all free decisions, and of the discards among them, with their numbers.

    This is the `agrees` of `etl.review`, without the work that goes into its page.
    """
    chosen, best = [], []
    for index, game in enumerate(games.itertuples()):
        played = find_game(game.source, None, False).played
        questions = find_questions(played, index % game.num_players)
        chosen += questions.items["decision"]["action"].tolist()
        best += judge(questions, policy, 0).best.tolist()
    agrees = np.equal(chosen, best)
    on_discards = agrees[np.less(chosen, FACES)]
    return agrees.mean(), len(agrees), on_discards.mean(), len(on_discards)


def houou_games(dataset, players, most):
    where = {"room": "houou", "num_players": players}
    games = etl.load(dataset, "games", ["source", "num_players"], where=where)
    return games.sort_values("source").sample(min(most, len(games)), random_state=0)


def run(logs, scratch):
    etl.convert(logs, scratch / "data", tables="players", workers=1, quiet=True)
    for players, most in GAMES.items():
        games = houou_games(scratch / "data", players, most)
        if games.empty:
            print(f"  These logs have no houou game of {players}.")
            continue
        for policy in ("expert", "balanced"):
            found = "{:.1%} of {:,} decisions, {:.1%} of {:,} discards"
            print(f"  {players}p {policy:<9}{found.format(*agreement(games, policy))}", flush=True)
