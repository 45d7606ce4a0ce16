"""A trailer pattern means on RE2 what it means to Python."""

import random
import re

from dqrun._files import patterns

ATOMS = [*"abA1é.^$", r"\ ", r"\w", r"\W", r"\d", r"\s", r"\S", r"\b", r"\Z", "[^a]", r"[a-c\d]", "(?i:É)", r"(?a:\w)"]
REPEATS = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{,2}", "{1,}"]


def some_pattern(chance, names, depth=2):
    parts = []
    for _ in range(chance.randint(1, 2)):
        atom = chance.choice(ATOMS)
        if depth and chance.random() < 0.6:
            inner = "|".join(some_pattern(chance, names, depth - 1) for _ in range(chance.randint(1, 2)))
            atom = f"({chance.choice(['', '?:', f'?P<é{next(names)}>'])}{inner})"
        parts.append(atom + ("" if atom in ("^", "$", r"\b", r"\Z") else chance.choice(REPEATS)))
    return "".join(parts)


def test_random_patterns_capture_what_python_captures(monkeypatch):
    monkeypatch.setattr(patterns, "_match_in_a_process", lambda pattern, text: "left to Python")
    chance, matched = random.Random(1), 0
    for _ in range(1500):
        pattern = chance.choice(["", "(?i)", "(?x) ", "(?s)", "(?a)"]) + some_pattern(chance, iter(range(99)))
        for length in range(5):
            text = "".join(chance.choices("aabA1éÉ٣ \xa0\n", k=length))
            if (found := patterns.named_groups(pattern, text)) != "left to Python":
                expected = re.fullmatch(pattern, text)
                assert found == (expected and expected.groupdict("")), (pattern, text)
                matched += bool(found)
    assert matched > 100
