import json
import os
import subprocess
import sys

import pytest

from numseek import Index
from numseek.eval.bench import probes


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop")
    Index(path).add(
        [
            {"id": "light", "text": "Aero laptop, 1.2 kg, $949", "brand": "Aero", "stock": 3},
            {"id": "heavy", "text": "Bolt laptop [bold]sale[/bold] \x1b[2J, 2 kg, $700", "brand": "Bolt", "stock": 9},
            {"id": "lunch", "text": "Cheese sandwich, 200 g, $5"},
        ]
    )
    return path


def test_the_plan_stands_above_hits_that_explain_themselves(cli, shop):
    output = cli("search", "laptop lighter than 3 lbs", "--index", shop, "--explain").stdout
    landmarks = [
        "weight < 3 lb",
        "exact",
        "light",
        "✓ 1.2 kg = 2.646 lb",
        "lexical",
        "Near misses",
        "✗ 2 kg",
        "Off the topic",
    ]
    position = 0
    for landmark in landmarks:
        position = output.index(landmark, position)
    assert "[bold]sale[/bold]" in output and "\x1b" not in output


def test_json_has_the_plan_and_the_hits(cli, shop):
    printed = json.loads(cli("search", "laptop under 3 lbs", "--index", shop, "--json", "--strict", "-k", 1).stdout)
    assert printed["plan"]["conditions"][0]["unit"] == "pound"
    assert [(hit["id"], hit["satisfied"]) for hit in printed["hits"]] == [("light", True)]


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        (["brand=Bolt"], ["heavy"]),
        (["brand=Bolt", "brand=Aero", "stock<9"], ["light"]),
        (["stock >= 9"], ["heavy"]),
        (["brand != Aero", "brand!=Bolt"], ["lunch"]),
    ],
)
def test_where(cli, shop, clauses, expected):
    printed = cli("search", "laptop", "--index", shop, "--json", *(f"--where={clause}" for clause in clauses)).stdout
    assert [hit["id"] for hit in json.loads(printed)["hits"]] == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["tent", "-k", "0"], "k must be at least 1"), (["tent", "--where", "brand"], "FIELD=VALUE")],
)
def test_bad_input_is_a_message(cli, shop, arguments, message):
    result = cli("search", *arguments, "--index", shop)
    assert result.exit_code != 0 and message in result.stderr and not result.stdout


def test_facets_and_sorts(cli, shop):
    output = cli("search", "laptop", "--index", shop, "--on-topic", "--facet", "brand", "--sort", "-stock").stdout
    assert "2 documents match" in output and "brand: Aero (1), Bolt (1)" in output
    assert output.index("heavy") < output.index("light") and "lunch" not in output


def test_a_number_outside_the_passage_is_placed(cli, tmp_path):
    filler = "It packs small, and goes up quickly in any weather. " * 12
    Index(tmp_path).add([f"# Price\n\n{filler}The tent costs $90.\n\n# Weight\n\n{filler}The tent weighs 2 kg."])
    search = ("search", "tent under $100 lighter than 3 kg", "--index", tmp_path)
    assert cli(*search).stdout.count('elsewhere: under "') == 1
    assert "0 passages match" in cli(*search, "--passages").stdout


def test_a_missing_index_is_reported_and_not_created(cli, tmp_path):
    result = cli("search", "tent", "--index", tmp_path / "none.idx")
    assert result.exit_code == 1 and "there is no index" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_search_imports_nothing_heavy(shop):
    program = "import sys, numseek; numseek.Index(sys.argv[1]).search('laptop under 3 lbs'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program, shop], capture_output=True, text=True, check=True).stdout
    assert "onnxruntime" in modules.split()
    assert {"torch", "scipy", "pandas", "pint", "sentence_transformers", "fastapi"}.isdisjoint(modules.split())


def test_a_thread_can_search_after_the_main_one_has_ended(shop):
    program = """
import sys, threading, numseek

def search():
    threading.main_thread().join()
    open_index = numseek.Index
    sys.modules["numseek.indexer.storage.files"]._WORTH_THREADS = 0
    print(open_index(sys.argv[1]).search("laptop")[0].text)

threading.Thread(target=search).start()
"""
    done = subprocess.run([sys.executable, "-c", program, shop], capture_output=True, text=True, check=True)
    assert not done.stderr and "laptop" in done.stdout.lower()


def test_the_program_prints_everything_before_it_exits(cli, shop):
    command = ["search", "laptop under 3 lbs", "--index", str(shop), "--json"]
    assert probes.timed([*probes.NUMSEEK, *command])[1] == cli(*command).stdout


def test_help_does_not_import_the_engine():
    program = "import sys; from numseek.cli.main import main; main(standalone_mode=False); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, "search", "-h"], capture_output=True, text=True, check=True)
    assert "Search an index" in done.stdout and "numpy" not in done.stdout.split()


def test_the_demo_shows_both_searches(cli):
    output = cli("demo").stdout
    assert "made-up" in output and "plain dense search" in output and "✓" in output


def test_output_that_is_not_utf8_spells_what_it_lacks(shop):
    program = "from numseek.cli.main import main; main()"
    command = [sys.executable, "-c", program, "search", "机 laptop at most 1.5 kg", "--index", shop]
    printed = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"+ 1.2 kg" in printed.stdout and b"x 2 kg" in printed.stdout and rb"\u673a" in printed.stdout
