import json

import pytest

from numseek import Plan, parse


def test_extract_prints_a_table(cli):
    lines = cli("extract", "Weighs 1.3 kg, holds up to 20 litres, pays £55-70k").stdout.splitlines()
    assert lines[0].split() == ["Text", "Value", "Unit", "Kind", "Attribute"]
    assert lines[1].split()[:5] == ["1.3", "kg", "1.3", "kilogram", "mass"]
    assert "up to 20" in lines[2]
    assert "55,000 to 70,000" in lines[3]


def test_extract_reads_standard_input_and_prints_json(cli):
    (quantity,) = json.loads(cli("extract", "-", "--json", input="only $5").stdout)
    assert (quantity["low"], quantity["unit"], quantity["text"]) == (5, "USD", "$5")


def test_text_may_start_with_a_minus_sign(cli):
    assert json.loads(cli("extract", "-5 km/h", "--json").stdout)[0]["low"] == -5


def test_a_mistyped_flag_is_not_taken_for_text(cli):
    result = cli("parse", "--jsno")
    assert result.exit_code == 2
    assert "--jsno" in result.stderr


def test_extract_says_when_it_finds_nothing(cli):
    assert cli("extract", "no figures here").stdout == "No quantities found.\n"


def test_parse_prints_the_plan(cli):
    lines = cli("parse", "cheapest tent under 2 kg or under $90 with a height of 1 m").stdout.splitlines()
    assert lines[:2] == ["Topic: tent", "Sort:  price, lowest first"]
    assert [line.split()[:3] for line in lines[3:]] == [
        ["(any)", "<", "2"],
        ["or", "(any)", "<"],
        ["and", "height", "="],
    ]


def test_extract_shows_circumstances_only_where_there_are_some(cli):
    header, *rows = cli("extract", "Revenue was $2bn in 2023.").stdout.splitlines()
    assert "Time" in header
    assert "Status" not in header
    assert "2023" in rows[0]


def test_the_rules_that_fired_are_shown_on_request(cli):
    (quantity,) = json.loads(cli("extract", "Weight: under 2 kg", "--rules", "--json").stdout)
    assert {"bound before", "field name"} <= set(quantity["rules"])
    (condition,) = json.loads(cli("parse", "tent weighing under 2 kg", "--rules", "--json").stdout)["conditions"]
    assert {"operator before", "attribute before"} <= set(condition["rules"])
    for command in ("extract", "parse"):
        assert "Rules" in cli(command, "2 kg", "--rules").stdout
        assert "Rules" not in cli(command, "2 kg").stdout


def test_parse_prints_json(cli):
    query = "tent lighter than 2 kg"
    assert Plan.from_dict(json.loads(cli("parse", query, "--json").stdout)) == parse(query)


def test_a_query_cannot_control_the_terminal(cli):
    output = cli("parse", "[bold]tent\x1b[2J under 2 kg").stdout
    assert "\x1b" not in output
    assert "[bold]tent" in output


def test_an_empty_query_is_an_error(cli):
    result = cli("parse", " ")
    assert result.exit_code == 1
    assert "empty" in result.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [("s.toml", 'dollar = "CAD"\nlocale = "en-US"'), ("s.json", '{"dollar": "CAD", "locale": "en-US"}')],
)
def test_flags_override_a_settings_file(cli, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    result = cli("parse", "under $1.500", "--json", "--settings", tmp_path / name, "--locale", "de-DE", "--inclusive")
    (condition,) = json.loads(result.stdout)["conditions"]
    assert (condition["high"], condition["unit"], condition["high_inclusive"]) == (1500, "CAD", True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"locale = ", "Invalid value"),
        (b'{"a":\n', "line 2"),
        (b"colour = 1", "colour"),
        (b"\xff", "utf-8"),
    ],
)
def test_a_bad_settings_file_is_named(cli, tmp_path, content, cause):
    path = tmp_path / "bad.toml"
    if content:
        path.write_bytes(content)
    result = cli("parse", "tent", "--settings", path)
    assert result.exit_code == 1
    assert str(path) in result.stderr
    assert cause in result.stderr


def test_quantulum3_can_be_chosen(cli):
    pytest.importorskip("quantulum3")
    units = {
        name: [
            quantity["unit"]
            for quantity in json.loads(cli("extract", "9 kg, 3 BR", "--json", "--extractor", name).stdout)
        ]
        for name in ("numseek", "quantulum3")
    }
    assert units == {"numseek": ["kilogram", "bedroom"], "quantulum3": ["kilogram", None]}
