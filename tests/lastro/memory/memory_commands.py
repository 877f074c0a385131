"""A project in the current folder, used through the command line."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

from click.testing import CliRunner

from lastro.cli import lastro as command

ROOT = Path(__file__).parents[3]
PROGRAM = shutil.which("lastro", path=sysconfig.get_path("scripts"))
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]


def run(*arguments):
    """The exit status and the JSON. In this process, so bad input is raised."""
    done = CliRunner().invoke(command, [*map(str, arguments), "--json"], standalone_mode=False, catch_exceptions=False)
    return done.return_value or 0, json.loads(done.stdout)


def printed(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False).stdout


def add(title, *options, topic="combat"):
    return run("findings", "add", "--title", title, "--topic", topic, "--evidence", "runtime: seen", *options)[1]["id"]


def query(*arguments):
    return run("findings", "query", *arguments)[1]


def hits(*arguments):
    return {each["id"]: each for each in query(*arguments, "--budget", 10**6)["findings"]}


def problems(*arguments):
    status, document = run(*arguments)
    assert status == bool(document["problems"])
    return [f"{each['path']}:{each['line'] or ''} {each['message']}" for each in document["problems"]]


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())
    return Path(name)


def write(id_, extra="", title="A fact", body=""):
    text = f"---\ntitle: {title}\ntopics: [combat]\nevidence: seen\n{extra}\n---\n{body}\n"
    return save(f"knowledge/findings/{id_}.md", text)


def file_of(id_):
    return next(Path("knowledge").rglob(f"{id_}*.md"))


def git(*arguments):
    return subprocess.run([*GIT, *arguments], check=True, capture_output=True, text=True).stdout


def commit(message="A step"):
    if not Path(".git").exists():
        git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-q", "-m", message)
