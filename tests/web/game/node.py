"""A page's engine, run in Node: its own WebAssembly and its own scripts, without the screen."""

import json
import re
import subprocess
from pathlib import Path

from etl.web.game.page import ENGINE_SCRIPTS

DATA = re.compile(r'<script id="data" type="application/json">(.*?)</script>', re.DOTALL)


class Node:
    def __init__(self, page):
        files = dict(re.findall(r"(?s)// file: (\w+)\.js\n(.*?)(?=// file: |</script>)", page))
        self._script = "\n".join(
            [
                f"const build = {DATA.search(page)[1]}.engine;",
                *(files[name] for name in ENGINE_SCRIPTS),
                Path(__file__).with_name("headless.js").read_text(),
                "const engine = await Engine.load(build);",
            ]
        )

    def call(self, function, *arguments):
        """The result of a function of the page's or of headless.js."""
        script = (
            f"{self._script}\nconsole.log(JSON.stringify({function}(...{json.dumps(arguments)})));"
        )
        done = subprocess.run(
            ["node", "--input-type=module"], input=script.encode(), capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()[-2000:]
        return json.loads(done.stdout)
