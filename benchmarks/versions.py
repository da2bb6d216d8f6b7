"""Storing many versions against git-history, and reading a store that holds them.

    pip install git-history
    python benchmarks/versions.py ../shared/data/prc/law/2023.md

Each version changes two articles. "dated" gives every version a later effective date, as
amendments have; "same date" gives all the same one, as corrected copies have.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from crawler.documents import read_file
from crawler.importing import import_statute
from kb.records import Article, Statute
from kb.store import Store

KB = str(Path(sys.executable).with_name("kb"))
GIT_HISTORY = shutil.which("git-history", path=Path(KB).parent) or shutil.which("git-history")
BARE_IMPORT = (sys.executable, "-c", "import sqlmodel, click")
FIRST_DAY = date(2024, 3, 1)


def versions(articles: Sequence[Article]) -> Iterator[tuple[Article, ...]]:
    rng, current = random.Random(0), list(articles)
    in_force = [place for place, article in enumerate(articles) if not article.repealed]
    for number in range(1, sys.maxsize):
        yield tuple(current)
        for place in rng.sample(in_force, 2):
            text = f"{articles[place].text[:-1]}，第{number}次修改。"
            current[place] = replace(articles[place], text=text)


def store_ours(path: Path, texts: Sequence[tuple[Article, ...]], days_apart: int) -> float:
    start = time.perf_counter()
    with Store(path) as store:
        for number, articles in enumerate(texts):
            day = FIRST_DAY + timedelta(days=number * days_apart)
            outcome = import_statute(store, Statute("prc", articles, day), "benchmark")
            assert outcome.version == number + 1
    return time.perf_counter() - start


def store_theirs(folder: Path, texts: Sequence[tuple[Article, ...]], program: str) -> float:
    """The commits are made first and not timed: git-history only reads them into SQLite."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    stream = bytearray()
    for number, articles in enumerate(texts):
        records = [{"key": article.key, "text": article.text} for article in articles]
        blob = json.dumps(records, ensure_ascii=False).encode()
        stream += b"commit refs/heads/main\ncommitter b <b@b> %d +0000\ndata 1\nv\n" % (number + 1)
        stream += b"M 644 inline law.json\ndata %d\n%s\n" % (len(blob), blob)
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, cwd=folder, check=True)
    subprocess.run(["git", "checkout", "-q", "main"], cwd=folder, check=True)
    start = time.perf_counter()
    command = [program, "file", "history.db", "law.json", "--id", "key", "--silent"]
    subprocess.run(command, cwd=folder, check=True)
    return time.perf_counter() - start


def medians(commands: Sequence[Sequence[str | Path]], repeats: int) -> list[float]:
    """Whole processes, taken in turns so that all see the same machine."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(repeats):
        for command, taken in zip(commands, times, strict=True):
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time storing and reading many versions.")
    parser.add_argument("law", type=Path, help="a text of the Criminal Law")
    parser.add_argument("--versions", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=11)
    parser.add_argument("--git-history", default=GIT_HISTORY, help="its program")
    args = parser.parse_args()
    if not args.git_history:
        parser.error("git-history is not installed: pip install git-history")
    law = read_file(args.law).content
    assert isinstance(law, Statute)
    texts = list(islice(versions(law.articles), args.versions))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        theirs = store_theirs(folder / "git", texts, args.git_history)
        size = (folder / "git/history.db").stat().st_size / 2**20
        print(f"| storing {len(texts)} versions | seconds | MiB | times as fast |")
        print(f"| --- | ---: | ---: | ---: |\n| git-history | {theirs:.1f} | {size:.1f} | |")
        for label, days_apart in (("dated", 1), ("same date", 0)):
            ours = store_ours(folder / label, texts, days_apart)
            size = (folder / label).stat().st_size / 2**20
            print(f"| chargekb, {label} | {ours:.1f} | {size:.1f} | {theirs / ours:.1f} |")

        store_ours(folder / "two", texts[:2], 1)
        print(f"\n| command | 2 versions | {len(texts)} versions | ratio | times the bare import |")
        print("| --- | ---: | ---: | ---: | ---: |")
        for line in ("show 盗窃罪", "show 264", "diff latest~1 latest", "diff 1 2", "log"):
            runs = [(KB, "--db", folder / db, *line.split()) for db in ("two", "dated")]
            bare, few, many = medians([BARE_IMPORT, *runs], args.repeats)
            ratios = f"{many / few:.2f} | {max(few, many) / bare:.2f}"
            print(f"| `kb {line}` | {few * 1000:.0f} ms | {many * 1000:.0f} ms | {ratios} |")


if __name__ == "__main__":
    main()
