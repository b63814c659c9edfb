"""One HTML page that replays a game. The engine works out every figure; the script only draws."""
