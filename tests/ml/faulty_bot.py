"""An mjai bot that discards its draws, and then goes wrong: `faulty_bot.py SEAT FAULT FOLDER`.

It starts a child too. While either lives, it holds a lock in the folder.
"""

import json
import os
import subprocess
import sys
import time

from filelock import FileLock

seat, fault, folder = sys.argv[1:]
lock = FileLock(f"{folder}/{os.getpid()}.lock")
lock.acquire()
open(f"{folder}/{os.getpid()}.started", "w").close()
if fault == "child":
    print(flush=True)
    time.sleep(600)
subprocess.Popen(
    [sys.executable, __file__, seat, "child", folder], stdout=subprocess.PIPE
).stdout.readline()

FAULTS = {
    "hangs": lambda: time.sleep(600),
    "dies": lambda: os._exit(7),
    "floods": lambda: [sys.stdout.write("x" * 4096) for _ in iter(int, 1)],
    "floods_blanks": lambda: [print() for _ in iter(int, 1)],
    "floods_passes": lambda: [print('{"type":"none"}') for _ in iter(int, 1)],
    "chats": lambda: print("loading the model"),
    "cheats": lambda: print(json.dumps({"type": "hora", "actor": int(seat), "target": int(seat)})),
    "impersonates": lambda: print(json.dumps(answer | {"actor": int(seat) ^ 1})),
    "holds": lambda: print(json.dumps(answer)),  # no fault: it would discard a copy from its hand
    "none": lambda: print(json.dumps(answer)),
}
draws = 0
for line in sys.stdin:
    told = json.loads(line)
    event = told[-1] if isinstance(told, list) else told
    is_own_draw = event["type"] == "tsumo" and event["actor"] == int(seat)
    answer = (
        event | {"type": "dahai", "tsumogiri": fault != "holds"}
        if is_own_draw
        else {"type": "none"}
    )
    draws += is_own_draw
    if event.get("can_act", True):
        FAULTS[fault if is_own_draw and draws == 3 else "none"]()
    sys.stdout.flush()
