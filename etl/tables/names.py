"""The tables' names. It imports nothing, so checking an option against them is instant."""

DEFAULT_TABLES = (
    *("games", "players", "rounds", "player_rounds", "turns"),
    *("calls", "wins", "yaku", "events", "errors"),
)
TABLE_NAMES = (*DEFAULT_TABLES, "waits", "candidates", "decisions", "walls", "opponents")
