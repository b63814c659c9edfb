"""How the browser game's characters play, measured with the converter."""

from itertools import cycle, islice, permutations

import etl
from etl.mahjong.rules import THREE_PLAYERS
from etl.selfplay.game import play_game
from etl.web.game.characters import CHARACTERS, STRENGTHS

GAMES = 960


def converted(folder, styles):
    """East games of three, with every choice and order of these styles equally often."""
    (folder / "logs").mkdir(parents=True)
    for index, seats in enumerate(islice(cycle(permutations(styles, 3)), GAMES)):
        log = play_game(THREE_PLAYERS, seats, b"characters %d" % index)
        (folder / "logs" / f"{index}.xml").write_bytes(log)
    tables = "players,rounds,player_rounds,wins"
    etl.convert(folder / "logs", folder / "data", tables=tables, workers=1, quiet=True)
    return etl.Dataset(folder / "data")


def print_rates(label, dataset, style):
    own = {"name": style}
    rounds = dataset.load("player_rounds", where=own)
    shares = (rounds["won"], rounds["dealt_in"], rounds["riichi"], rounds["open_melds"] > 0)
    cells = [f"{share.mean():.0%}" for share in shares]
    cells.append(f"{round(dataset.load('wins', where=own)['points'].mean(), -2):,.0f}")
    cells.append(f"{dataset.load('players', where=own)['placement'].mean():.2f}")
    print(f"  | {label} | {' | '.join(cells)} | {len(rounds):,} |", flush=True)


def run(logs, scratch):
    print("  | | wins | deal-ins | riichi | open hands | mean win | mean place | rounds |")
    for strength in STRENGTHS:
        styles = {each.name[0]: f"{each.style}:{strength}" for each in CHARACTERS.values()}
        dataset = converted(scratch / f"characters-{strength}", styles.values())
        for name, style in styles.items():
            print_rates(f"{name}, {strength}", dataset, style)
    styles = [f"balanced:{strength}" for strength in STRENGTHS]
    dataset = converted(scratch / "strengths", styles)
    for style in styles:
        print_rates(style, dataset, style)
