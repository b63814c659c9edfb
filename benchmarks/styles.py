"""The rates of the CPU styles and strengths, measured with the converter."""

import tempfile
from pathlib import Path

import etl
from etl.players.styles import STYLES

GAMES = 1000


def rates(folder, styles, players=4, games=GAMES):
    """The rates of the first style named, at tables of all of them."""
    etl.simulate(folder / "logs", games, players=players, styles=styles, quiet=True)
    tables = "players,rounds,player_rounds,wins"
    etl.convert(folder / "logs", folder / "data", tables=tables, workers=1, quiet=True)
    data, own = etl.Dataset(folder / "data"), {"name": styles[0]}
    rounds = data.load("player_rounds", where=own)
    return {
        "wins": rounds["won"].mean(),
        "deal-ins": rounds["dealt_in"].mean(),
        "riichi": rounds["riichi"].mean(),
        "open": (rounds["open_melds"] > 0).mean(),
        "draws": (data.load("rounds")["num_winners"] == 0).mean(),
        "mean win": data.load("wins", where=own)["points"].mean(),
        "place": data.load("players", where=own)["placement"].mean(),
    }


def run(logs, scratch):
    others = [*list(STYLES)[1:], "balanced:medium", "balanced:weak"]
    tables = [(["balanced"], 4), *(([name, *["balanced"] * 3], 4) for name in others)]
    for styles, players in [*tables, (["balanced"], 3)]:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            found = rates(Path(folder), styles, players)
        cells = "  ".join(f"{name} {value:,.3f}" for name, value in found.items())
        print(f"  {styles[0]:<16} {players}p  {cells}", flush=True)
