"""Random regular expressions, for a field that a program may take as one. Changing single characters finds few."""

import re
from random import Random

_SYNTAX = re.compile(r"[.\])]\*|\\[({|+?]|\[[^\]]+\]|^\^|.\$$|\(.*\|.*\)|\)[+?]")
_CLASSES = ("alpha", "digit", "alnum", "upper", "lower", "space", "punct")
SUBJECT_CHARACTERS_MAX = 6


def looks_like_pattern(text: str) -> bool:
    return bool(_SYNTAX.search(text))


class PatternWriter:
    """Writes expressions that nearly match a text, in the basic or the extended syntax of POSIX."""

    def __init__(self, random: Random, example: str) -> None:
        self._random, self._opened, self._closed = random, 0, list[int]()
        is_basic = re.search(r"\\[({|+?]", example) or (not re.search(r"[({|+?]", example) and random.random() < 0.6)
        self._escape = "\\" if is_basic else ""

    def write(self, subject: str) -> str:
        random = self._random
        body = self._sequence(re.sub(r"[^\w ]", "x", subject[:SUBJECT_CHARACTERS_MAX]) or "a", depth=0)
        return "^" * (random.random() < 0.1) + body + "$" * (random.random() < 0.15)

    def _sequence(self, subject: str, depth: int) -> str:
        random, escape, parts = self._random, self._escape, []
        while subject:
            size = random.randint(1, len(subject)) if depth < 2 and random.random() < 0.35 else 0
            atom = self._group(subject[:size], depth) if size else self._atom(subject[0])
            low = random.randint(0, 2)
            bounds = random.choice([f"{low}", f"{low},", f"{low},{low + random.randint(0, 2)}"])
            repeats = ["*", "*", f"{escape}+", f"{escape}?", f"{escape}{{{bounds}{escape}}}"]
            parts.append(atom + (random.choice(repeats) if random.random() < 0.4 else ""))
            subject = subject[size or 1 :] if random.random() < 0.85 else ""
        if self._closed and random.random() < 0.25:
            parts.append(f"\\{random.choice(self._closed)}")
        return "".join(parts)

    def _group(self, subject: str, depth: int) -> str:
        random, escape = self._random, self._escape
        number = self._opened = self._opened + 1
        options = [subject[: random.randint(0, len(subject))] for _ in range(random.choice([0, 0, 1]))] + [subject]
        body = f"{escape}|".join(self._sequence(each, depth + 1) for each in random.sample(options, len(options)))
        self._closed += [number] * (number < 10)
        return f"{escape}({body}{escape})"

    def _atom(self, character: str) -> str:
        random, code = self._random, ord(character)
        sets = [f"[{character}z]", f"[^{character}]", f"[{character}-{chr(code + 2)}]", "[^z]"]
        others = [f"[[:{random.choice(_CLASSES)}:]]", random.choice(["\\w", "\\W", "\\."])]
        return random.choice([*[character] * 6, ".", ".", *sets, *others])
