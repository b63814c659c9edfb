"""Converts seeded mutations of the sample logs, and prints what became of them as JSON."""

import json
import random
import re
import sys
from collections import Counter

from etl.jit.compiler import kernel
from etl.jit.records import new_array
from etl.mahjong.events import Event
from tests.formats.mjlog.both_paths import paths_agree, with_bytes_changed
from tests.logs import SAMPLES, run_in_memory

EDGES = [-1, 0, 1, 2, 3, 4, 5, 33, 34, 54, 55, 127, 128, 135, 136, 255, 256, 32767, 65535, 2**63]
_NUMBER = re.compile(r"-?\d+")


def mutated(log, rng):
    tags = re.findall("<[^>]*>", log)
    rare = [at for at, tag in enumerate(tags) if "=" in tag]
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.choice(rare) if rng.random() < 0.6 else rng.randrange(1, len(tags) - 1)
        way, numbers = rng.randrange(8), list(_NUMBER.finditer(tags[at]))
        if way < 3 and numbers:
            number = rng.choice(numbers)
            new = [rng.choice(EDGES), rng.randrange(136), int(number[0]) ^ 1 << rng.randrange(16)]
            tags[at] = f"{tags[at][: number.start()]}{new[way]}{tags[at][number.end() :]}"
        elif way == 3:
            tags[at] = ""
        elif way == 4:
            tags[at] *= rng.choice([2, 3, 300])
        elif way == 5:
            tags[at] += rng.choice([tags[rng.choice(rare)], rng.choice(tags)])
        elif way == 6:
            tags[at] += f'<N who="{rng.randrange(4)}" m="{rng.randrange(1 << 16)}"/>'
        elif numbers:
            end = rng.choice(numbers).end()
            tags[at] = tags[at][:end] + ",1" * rng.choice([1, 2, 20, 40]) + tags[at][end:]
    return "".join(tags[: rng.randrange(len(tags))] if rng.random() < 0.1 else tags)


@kernel
def read_past_the_end(events):
    return events[len(events)].tile


def main(count):
    try:
        read_past_the_end(new_array(Event, 1))
        sys.exit("Bounds are not being checked.")
    except IndexError:
        pass
    rng, outcomes, paths = random.Random(0), Counter(), Counter()
    for _ in range(count // 500):
        logs = [mutated(rng.choice(SAMPLES), rng).encode() for _ in range(400)]
        logs += [with_bytes_changed(rng.choice(SAMPLES).encode(), rng) for _ in range(100)]
        paths.update(map(paths_agree, logs))
        entries, tables = run_in_memory(logs, keep_partial=True)
        outcomes.update(entry.error.code if entry.error else entry.outcome for entry in entries)
        for rows in tables.values():
            rows.validate(full=True)
    print(json.dumps([outcomes, paths]))


if __name__ == "__main__":
    main(int(sys.argv[1]))
