"""Times the memory's commands as whole processes. It exits with 1 if one misses its target."""

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

LASTRO = [sys.executable, "-m", "lastro", "findings"]
REPEATS = 5
REPORT_BYTES = 1_500_000
generator = random.Random(1)
WORDS = ["".join(generator.choices("aeioubcdfghlmnprst", k=generator.randint(3, 9))) for _ in range(5_000)]
WEIGHTS = [1 / rank for rank in range(1, len(WORDS) + 1)]


def prose(words: int) -> str:
    return " ".join(generator.choices(WORDS, WEIGHTS, k=words))


def timed_s(folder: Path, *arguments: str) -> float:
    started_s = time.perf_counter()
    subprocess.run([*LASTRO, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started_s


def fill(folder: Path, count: int) -> Path:
    """Of every ten findings, one supersedes another, one depends on another and one has a claim."""
    (folder / "knowledge" / "findings").mkdir(parents=True)
    for number in range(count):
        extra = {
            1: f"supersedes: [F-{number - 1:05}]",
            3: f"depends_on: [F-{number - 1:05}]",
            5: f"claims: [{{quantity: q{number}, value: 1.5, tuning: real}}]",
        }.get(number % 10, "")
        front_matter = f"title: {prose(8)}\ntopics: [topic-{number % 40}]\nevidence: ['runtime: {prose(10)}']\n{extra}"
        (folder / "knowledge" / "findings" / f"F-{number:05}.md").write_text(
            f"---\n{front_matter}\n---\n{prose(150)}\n"
        )
    time.sleep(0.1)
    return folder


def indexing_s(folder: Path) -> float:
    shutil.rmtree(folder / ".lastro", ignore_errors=True)
    return timed_s(folder, "query", "nothing")


def query_after_an_edit_s(folder: Path) -> float:
    with (folder / "knowledge" / "findings" / "F-00002.md").open("a") as file:
        file.write("More.\n")
    return timed_s(folder, "query", WORDS[100])


def import_s(folder: Path) -> float:
    folder.mkdir()
    sections = []
    while sum(map(len, sections)) < REPORT_BYTES:
        sections.append(
            f"{'#' * generator.randint(1, 3)} {prose(4)}\n\n{prose(60)}\n\n- {prose(20)}\n- {prose(20)}\n\n"
        )
    (folder / "report.md").write_text("".join(sections))
    return timed_s(folder, "import", "report.md")


def main() -> int:
    with TemporaryDirectory() as scratch:
        few, many = fill(Path(scratch, "few"), 1_000), fill(Path(scratch, "many"), 10_000)
        pairs_s = [(indexing_s(few), indexing_s(many)) for _ in range(REPEATS)]
        queries = {"the three commonest words": WORDS[:3], "a topic": ["--topic", "topic-7"]}
        figures = [
            *(
                (f"query of 10,000 by {name}, s", median(timed_s(many, "query", *words) for _ in range(REPEATS)), 0.5)
                for name, words in queries.items()
            ),
            ("query of 10,000 after an edit, s", median(query_after_an_edit_s(many) for _ in range(REPEATS)), 0.5),
            ("import of 1.5 MB, s", import_s(Path(scratch, "report")), 10),
            ("indexing 10,000 against 1,000, times", median(long_s / short_s for short_s, long_s in pairs_s), 12),
        ]
    print(f"indexing 10,000, s: {median(long_s for _, long_s in pairs_s):.2f}")
    for name, value, bound in figures:
        print(f"{name}: {value:.2f} (at most {bound})")
    return 0 if all(value <= bound for _, value, bound in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
