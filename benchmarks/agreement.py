"""How often the CPU players choose what houou players chose."""

import etl


def run(logs, scratch):
    etl.convert(logs, scratch / "data", workers=1, quiet=True)
    for players in (4, 3):
        for policy in ("expert", "balanced"):
            options = {"num_players": players, "where": {"room": "houou"}}
            table = etl.ml.evaluate(policy, scratch / "data", "test", **options)
            print(f"  {players} players, {policy}\n{table.round(3).to_string(index=False)}")
