import json
from pathlib import Path

import pytest

import numseek

SHOP = "id,name,Price ($),weight_kg\na,Ridge tent,249.5,1.3\nb,Dome tent,99,3.25\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shop.csv").write_text(SHOP)


def found(query):
    with numseek.Index("shop.idx", create=False) as index:
        return [hit.id for hit in index.search(query, strict=True)]


def test_says_what_it_chose_and_columns_become_searchable(cli):
    result = cli("index", "shop.csv", "--index", "shop.idx")
    assert result.stdout.splitlines() == [
        'shop.csv: 2 records; id from "id"; text from "name"',
        "2 added. shop.idx has 2 documents.",
    ]
    assert found("tent lighter than 4 lbs") == ["a"]
    assert found("tent under $100") == ["b"]


def test_the_same_table_saved_otherwise_changes_nothing(cli):
    cli("index", "shop.csv", "--index", "shop.idx")
    Path("laden.csv").write_text(SHOP.replace(",", ";").replace(".", ","), encoding="utf-16")
    report = json.loads(cli("index", "laden.csv", "--index", "shop.idx", "--json").stdout)
    assert (report["added"], report["unchanged"], report["documents"]) == (0, 2, 2)


def test_files_without_ids_neither_collide_nor_repeat(cli):
    Path("a.csv").write_text("name,price\nTent,80\n")
    Path("b.csv").write_text("name,price\nStove,25\n")
    for name in ("a.csv", "b.csv", "a.csv"):
        result = cli("index", name, "--index", "shop.idx")
    assert "shop.idx has 2 documents" in result.stdout


@pytest.mark.parametrize(
    "content",
    [
        "name,price\nTent,$80\nStove,$25\n",
        '{"text": "Tent, $80"}\n{"text": "Stove, $25"}\n',
        "Green tent, now $80\nGas stove, now $25\n",
    ],
)
def test_standard_input(cli, content):
    result = cli("index", "-", "--index", "shop.idx", input=content)
    assert "2 added" in result.stdout
    assert len(found("under $50")) == 1


def test_a_bad_record_commits_nothing_unless_skipped(cli):
    cli("index", "shop.csv", "--index", "shop.idx")
    lines = [json.dumps({"id": number, "text": "Peg"}) for number in range(300)]
    Path("more.jsonl").write_text("\n".join([*lines, "{cut"]))
    result = cli("index", "more.jsonl", "--index", "shop.idx")
    assert result.exit_code == 1
    assert "more.jsonl, line 301" in result.stderr
    assert len(numseek.Index("shop.idx")) == 2

    result = cli("index", "more.jsonl", "--index", "shop.idx", "--skip-bad")
    assert "300 added, 1 skipped" in result.stdout
    assert "more.jsonl, line 301" in result.stderr


def test_duplicates_are_reported_with_their_places_and_without_control_characters(cli):
    Path("twice.csv").write_text("id,text\nx\x1b[2J,Old\ny,Mat\nx\x1b[2J,New\n")
    result = cli("index", "twice.csv", "--index", "shop.idx")
    assert "x [2J: twice.csv, line 2; twice.csv, line 4" in result.stderr
    assert numseek.Index("shop.idx").get("x\x1b[2J").text == "New"


def test_the_indexs_locale_settles_later_files(cli):
    cli("index", "shop.csv", "--index", "shop.idx", "--locale", "de-DE")
    Path("more.csv").write_text("id;name;Price ($)\nc;Yurt;1.250\n")
    cli("index", "more.csv", "--index", "shop.idx")
    assert numseek.Index("shop.idx").get("c").fields["Price ($)"] == 1250


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shop.csv", "gone.csv"], "gone.csv: no such file"),
        (["empty.csv"], "no documents were found in empty.csv"),
        (["shop.csv", "--id", "ref"], "--id names 'ref'"),
        (["shop.csv", "--encoding", "rot13"], "not an encoding"),
        (["shop.csv", "--delimiter", "::"], "one character"),
    ],
)
def test_mistakes_leave_no_index(cli, arguments, cause):
    Path("empty.csv").touch()
    result = cli("index", *arguments, "--index", "shop.idx")
    assert result.exit_code != 0
    assert cause in result.stderr
    assert not Path("shop.idx").exists()


def test_a_settings_flag_keeps_the_other_stored_settings(cli, tmp_path):
    from numseek import Index, Settings

    Index(tmp_path / "shop.idx", settings=Settings(around=0.3)).add(["Tent, 2 kg"])
    (tmp_path / "more.txt").write_text("Stove, 400 g")
    assert cli("index", tmp_path / "more.txt", "--index", tmp_path / "shop.idx", "--inclusive").exit_code == 0
    assert Index(tmp_path / "shop.idx").settings == Settings(around=0.3, inclusive=True)


def test_it_says_what_it_took_a_report_for(cli):
    Path("tarvo.md").write_text(
        "# Tarvo Inc. Annual Report\n\nFor the fiscal year ended June 30, 2023. Sales were $4m."
    )
    told = cli("index", "tarvo.md", "--index", "reports.idx").stdout
    assert "tarvo.md: Tarvo Inc., 2023-FY; its year ends in June" in told
    profile = json.loads(cli("index", "tarvo.md", "--index", "reports.idx", "--json").stdout)["profiles"]["tarvo.md"]
    assert "Tarvo" in profile["names"]
    Path("more").mkdir()
    for number in range(14):
        Path(f"more/{number:02}.md").write_text(Path("tarvo.md").read_text() if number > 1 else "we met at noon")
    told = cli("index", "more", "--index", "reports.idx").stdout
    assert told.count("Tarvo Inc., 2023-FY") == 10 and "and 2 more" in told
