"""Runs the Python in docs/import.md, and compares hmmlearn with hmmc on the models it moves."""

import json
import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

HMMC = sys.argv.pop(1)
PAGE = (Path(__file__).parents[2] / "docs/import.md").read_text(encoding="utf-8")
RECIPE: dict[str, Any] = {}
exec(PAGE.split("```python\n")[1].split("```")[0], RECIPE)  # noqa: S102

STATES, SYMBOLS = ["fair", "bent"], ["H", "T", "E"]
COINS = """
alphabet {H, T, E}
state fair emits {H: 0.48, T: 0.47, E: 0.05}
state bent emits {H: 0.9, T: 0.1}
begin -> {fair: 0.7, bent: 0.3}
fair -> {fair: 0.95, bent: rest}
bent -> {bent: 0.87, fair: rest}
"""


def hmmc(*arguments: str, text: str = "") -> str:
    return subprocess.check_output([HMMC, *arguments], input=text, text=True)


class Recipe(unittest.TestCase):
    def setUp(self) -> None:
        self.json = f"{self.enterContext(tempfile.TemporaryDirectory())}/model.json"

    def exported(self, source: str) -> Any:
        hmmc("export", "-", "-o", self.json, text=source)
        return RECIPE["to_hmmlearn"](self.json)

    def assert_alike(self, hmm: Any, source: str) -> None:
        codes, _ = hmm.sample(500, random_state=1)
        flags = ("-", "--seq", "".join(SYMBOLS[code] for code in codes[:, 0]), "--format")
        ln_p = json.loads(hmmc("score", *flags, "json", text=source))["ln_p"]
        self.assertTrue(math.isclose(ln_p, hmm.score(codes), rel_tol=1e-9))
        path = hmmc("decode", *flags, "path", text=source).split()[1:]
        self.assertEqual(path, [STATES[state] for state in hmm.predict(codes)])

    def test_to_hmmlearn(self) -> None:
        self.assert_alike(self.exported(COINS), COINS)

    def test_from_hmmlearn(self) -> None:
        hmm = self.exported(COINS)
        hmm.fit(hmm.sample(2000, random_state=2)[0])
        RECIPE["from_hmmlearn"](hmm, STATES, SYMBOLS, self.json)
        self.assert_alike(hmm, hmmc("import", self.json))

    def test_what_hmmlearn_lacks_is_refused(self) -> None:
        row = "{H: 0.9, T: 0.1}"
        for old, new in [
            ("fair: rest", "end: rest"),
            (row, "order 1 uniform"),
            (row, "uniform then uniform"),
            (row, "uniform lasts 3"),
            (row, "words {HH, HT}"),
        ]:
            with self.subTest(new), self.assertRaises(ValueError):
                self.exported(COINS.replace(old, new))


unittest.main()
