import json
import re
import shutil

import pytest
from index_support import contents, forge, opened, records, strays

from numseek import Settings

COMMANDS = [("delete", "d1"), ("info",), ("check",), ("compact",), ("reread",)]
# An escape sequence that click would not strip from piped output, and other controls.
HOSTILE = "\x1b]0;title\x07\x9b2J\r\x08\x7f\u202e"
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture
def path(tmp_path):
    settings = Settings(rates={"USD": 1, "EUR": 1.1}, units={"crate": "12 kg"})
    opened(tmp_path / "shop.idx", settings=settings).add(records(range(10)))
    return tmp_path / "shop.idx"


def test_delete(cli, path):
    result = cli("delete", "d1", "d1", "nope", "--index", path)
    assert result.stdout == "Deleted 1 document. 1 of the ids was not in the index.\n"
    assert json.loads(cli("delete", "d1", "d2", "d3", "--index", path, "--json").stdout) == {"deleted": 2, "unknown": 1}
    assert len(contents(path)) == 7


def test_info(cli, path):
    shown = dict(
        re.split(r"\s\s+|(?<=version) ", line, maxsplit=1) for line in cli("info", "--index", path).stdout.splitlines()
    )
    assert (shown["documents"], shown["units"], shown["format"]) == ("10", "kilogram (10)", "3")
    assert shown["encoder"].endswith("all-MiniLM-L6-v2-int8")
    assert "crate" in shown["settings"]
    assert "locale" not in shown["settings"]
    info = json.loads(cli("info", "--index", path, "--json").stdout)
    assert info == opened(path).info()
    assert info["bytes"] == sum(file.stat().st_size for file in path.glob("numseek-*"))
    assert sum(info["attributes"].values()) == info["kinds"]["mass"] == 10


def test_info_suggests_a_reread_until_it_is_done(cli, path):
    forge(path, lambda manifest: manifest["header"].update(extractor_version=0))
    assert "numseek reread" in cli("info", "--index", path).stdout
    assert cli("reread", "--index", path).stdout == "Read 10 documents again.\n"
    assert "numseek reread" not in cli("info", "--index", path).stdout


def test_check_and_compact(cli, path):
    opened(path).delete("d0")
    assert cli("check", "--index", path).stdout == "The index is whole: 9 documents.\n"
    assert cli("compact", "--index", path).stdout.startswith("Compacted: 9 documents in ")
    report = json.loads(cli("compact", "--index", path, "--json").stdout)
    assert report == {"documents": 9, "bytes": opened(path).info()["bytes"]}
    assert not list(path.glob("*.deleted"))
    assert not strays(path)


def test_a_flag_of_reread_keeps_the_other_settings_and_a_file_replaces_them(cli, path, tmp_path):
    before = opened(path).settings.to_dict()
    assert json.loads(cli("reread", "--index", path, "--locale", "de-DE", "--json").stdout) == {"documents": 10}
    assert opened(path).settings.to_dict() == before | {"locale": "de-DE"}
    (tmp_path / "settings.toml").write_text('ton = "long"')
    cli("reread", "--index", path, "--settings", tmp_path / "settings.toml", "--inclusive")
    assert opened(path).settings == Settings(ton="long", inclusive=True)


def test_copy(cli, path, tmp_path):
    assert cli("copy", path, tmp_path / "backup.idx").stdout == "Copied 10 documents.\n"
    assert contents(tmp_path / "backup.idx") == contents(path)
    assert "is not a numseek index" in cli("copy", path, tmp_path).stderr
    assert "there is no index" in cli("copy", tmp_path / "nothing", tmp_path / "target").stderr
    assert {file.name for file in tmp_path.iterdir()} == {"shop.idx", "backup.idx"}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_missing_foreign_or_damaged_index_is_one_line_and_a_failure(cli, path, tmp_path, command):
    next(path.glob("*.records")).write_bytes(b"{}\n")
    causes = {tmp_path / "nothing": "there is no index", tmp_path: "not a numseek index", path: "is damaged"}
    for location, cause in causes.items():
        result = cli(*command, "--index", location)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert cause in result.stderr
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
def test_control_characters_never_reach_the_terminal(cli, tmp_path, flags):
    path, source = tmp_path / f"a{HOSTILE}.idx", tmp_path / f"b{HOSTILE}.jsonl"
    text = f"Tent{HOSTILE} weight{HOSTILE}: 2 kg, 3 po{HOSTILE}les, ${HOSTILE}5"
    item = {"id": f"id{HOSTILE}", "text": text, f"length{HOSTILE} (cm)": 180, f"size{HOSTILE}": f"4 m{HOSTILE}"}
    source.write_text(f"{json.dumps(item)}\n" * 2 + HOSTILE + "\n")
    query = f"lightest tent{HOSTILE} with length over 1 m under 5 kg"

    def run(*arguments):
        result = cli(*arguments, *flags)
        assert result.output
        assert not CONTROL.search((result.stdout_bytes + result.stderr_bytes).decode()), result.output
        return result.exit_code

    assert run("index", source, "--index", path) == 1
    assert run("index", source, "--index", path, "--skip-bad") == 0
    assert run("search", query, "--explain", "--index", path) == run("extract", text) == run("parse", query) == 0
    assert run("search", query, "--where", HOSTILE, "--index", path) == 2
    assert run("copy", path, tmp_path / f"c{HOSTILE}") == 0
    assert run("check", "--index", tmp_path) == 1
    forge(path, lambda manifest: manifest["header"].update(encoder=HOSTILE, loadable=False))
    assert run("search", query, "--index", path) == 1
    for command in COMMANDS:
        assert run(*command, "--index", path) == 0
    forge(path, lambda manifest: manifest["header"].update({HOSTILE: 1}))
    assert run("info", "--index", path) == 1
    shutil.rmtree(path)
    assert run("info", "--index", path) == 1
