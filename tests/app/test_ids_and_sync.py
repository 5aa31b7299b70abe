"""A file keeps its ids from run to run, and `--sync` removes just what its sources no longer hold."""

import json
import os
import shutil
import urllib.request
import uuid
from pathlib import Path

import openpyxl
import pytest

from numseek import Document, Index
from numseek.indexer import ingestion
from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.sources.reader import Reader
from numseek.indexer.sources.source import ReadOptions

STOCK = "sku,name,price\nA1,Ridge tent,240\nB2,Gas stove,35\nC3,Sea kayak,900\n"
JANUARY = "store_id,town,revenue\n1,Leeds,500\n2,York,700\n"
FEBRUARY = "store_id,town,revenue\n1,Leeds,520\n2,York,640\n"


class Shop:
    """An index, and the command that adds to it."""

    def __init__(self, cli, location):
        self.cli, self.location = cli, location

    def run(self, *arguments):
        result = self.cli("index", *arguments, "--index", self.location, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    def refusal(self, *arguments):
        before = self.documents()
        result = self.cli("index", *arguments, "--index", self.location)
        assert result.exit_code and self.documents() == before
        return result.stderr

    def add_without_sources(self, *names, **options):
        """What release 1 stored for these files."""
        folder = None if self.location.startswith("http") else Path(self.location)
        Index(self.location).add(Reader(names, ReadOptions(**options), index=folder))

    def documents(self):
        with Index(self.location) as index:
            return {hit.id: (hit.text, hit.fields) for hit in index.search("anything", k=100)}

    def values(self, name):
        return sorted(fields[name] for _, fields in self.documents().values())

    def texts(self):
        return sorted(text.strip() for text, _ in self.documents().values())


@pytest.fixture(params=["embedded", "opensearch"])
def shop(request, cli, tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    if request.param == "embedded":
        yield Shop(cli, str(tmp_path / "project" / "shop.idx"))
        return
    if not (server := os.environ.get("NUMSEEK_TEST_OPENSEARCH", "").rstrip("/")):
        pytest.skip("needs a server: NUMSEEK_TEST_OPENSEARCH=$(scripts/opensearch.sh start)")
    url = f"{server}/numseek-test-{uuid.uuid4().hex}"
    yield Shop(cli, f"{url}?shards=1")
    urllib.request.urlopen(urllib.request.Request(f"{url}?ignore_unavailable=true", method="DELETE")).close()


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


@pytest.mark.parametrize(
    ("edit", "cause"),
    [(("B2", ""), "has no id at line 3"), (("C3", "A1"), "repeats at line 4"), (("sku", "item"), "no such field")],
)
def test_a_key_that_fails_stops_the_run(shop, edit, cause):
    shop.run(write("stock.csv", STOCK))
    write("stock.csv", STOCK.replace(*edit).replace("240", "199"))
    assert cause in shop.refusal("stock.csv")
    assert cause in shop.refusal("stock.csv", "--sync")
    assert shop.run("stock.csv", "--content-ids", "--sync")["removed"] == 3
    assert shop.run("stock.csv")["unchanged"] == 3
    assert shop.values("price") == [35, 199, 900]


def test_a_key_that_appears_stops_the_run(shop):
    shop.run(write("stock.csv", STOCK.replace("B2", "")))
    write("stock.csv", STOCK)
    assert 'would now come from "sku"' in shop.refusal("stock.csv")
    assert "--sync" in shop.refusal("stock.csv", "--id", "sku")
    shop.run("stock.csv", "--id", "sku", "--sync")
    assert sorted(shop.documents()) == ["A1", "B2", "C3"]


def test_a_chosen_key_is_remembered(shop):
    shop.run(write("stock.csv", STOCK), "--id", "name", "--text", "name")
    assert shop.run(write("stock.csv", STOCK.replace("240", "199")), "--text", "name")["replaced"] == 1
    assert shop.values("price") == [35, 199, 900]


def test_a_renamed_file_is_not_added_again_under_other_ids(shop):
    shop.run(write("stock.csv", STOCK))
    assert '"sku" has no id at line 3' in shop.refusal(write("new.csv", STOCK.replace("B2", "")))


@pytest.mark.parametrize("together", [False, True])
def test_february_does_not_overwrite_january(shop, together):
    names = write("sales/jan.csv", JANUARY), write("sales/feb.csv", FEBRUARY)
    for arguments in [["sales"]] if together else zip(names):
        shop.run(*arguments)
    assert shop.run("sales", "--sync")["unchanged"] == 4
    write("sales/jan.csv", JANUARY.replace("500", "501"))
    write("sales/feb.csv", FEBRUARY.replace("520", "521"))
    assert shop.run("sales")["replaced"] == 2
    assert shop.values("revenue") == [501, 521, 640, 700]


def test_what_may_be_an_update_from_another_file_must_say_so(shop):
    shop.run(write("stock.csv", STOCK))
    write("later.csv", STOCK.replace("240", "199"))
    assert 'stock.csv have the same ids. To replace those, pass --id "sku"' in shop.refusal("later.csv")
    assert shop.run("later.csv", "--id", "sku")["replaced"] == 1


def test_a_file_that_is_renamed_and_edited_in_a_synced_folder_replaces_itself(shop):
    shop.run(write("data/stock.csv", STOCK))
    Path("data/stock.csv").unlink()
    write("data/later.csv", STOCK.replace("240", "199").replace("C3,Sea kayak,900\n", ""))
    report = shop.run("data", "--sync")
    assert (report["replaced"], report["removed"], shop.values("price")) == (1, 1, [35, 199])


def test_records_without_sources_keep_their_ids(shop, monkeypatch):
    names = write("stock.csv", STOCK), write("jan.csv", JANUARY), write("prices.csv", "name,Price (€)\nMat,20\n")
    shop.add_without_sources(*names)
    assert '"sku" has no id at line 3' in shop.refusal(write("stock.csv", STOCK.replace("B2", "").replace("0", "1")))
    assert "the same ids" in shop.refusal(write("feb.csv", FEBRUARY))
    write("stock.csv", STOCK)
    monkeypatch.setattr(CheckedEncoder, "encode", lambda *_: pytest.fail("something was embedded"))
    assert shop.run(*names)["unchanged"] == len(Index(shop.location)) == 6


def test_a_key_that_was_chosen_but_not_recorded_is_noticed(shop):
    shop.add_without_sources(write("stock.csv", STOCK), id_field="name", text_fields=("name",))
    assert 'pass --id "name"' in shop.refusal("stock.csv", "--text", "name")


@pytest.mark.parametrize("headers", [("Price ($)", "Price (€)"), ("Power (mW)", "Power (MW)"), ("Fat", "Fat %")])
@pytest.mark.parametrize("batch", [1, 512])
def test_records_that_differ_in_a_headers_unit_are_two(tmp_path, monkeypatch, headers, batch):
    monkeypatch.setattr(ingestion, "BATCH_DOCUMENTS", batch)
    first, second = ({"text": "Tent", header: 5} for header in headers)
    index = Index(tmp_path / "a")
    assert (index.add([first, second, first, second]).added, index.add([second, first]).unchanged) == (2, 2)
    apart = Index(tmp_path / "b")
    assert [apart.add([record]).added for record in (first, second, second, first)] == [1, 1, 0, 0]
    apart.delete(hit.id for hit in apart.search("tent") if headers[0] in hit.fields)
    assert apart.add([second]).unchanged == 1


def test_ids_that_are_given_or_were_released_do_not_change(tmp_path):
    index = Index(tmp_path)
    index.add([{"name": "Tent", "Price (€)": 5}, {"id": "a" * 20, "text": "Mat", "Price (€)": 5}])
    assert "c88b7d506fe7a6a0ece2" in index
    assert index.add([{"id": "a" * 20, "text": "Mat", "Price ($)": 5}]).replaced == 1


def test_sync_removes_rows_and_files_of_the_named_sources_only(shop, monkeypatch):
    write("data/stock.csv", STOCK), write("data/old.txt", "Old note"), write("data/new.txt", "New note")
    shop.run("data", write("data/.hidden.txt", "Hidden note"), write("data2/other.txt", "Other note"))
    Index(shop.location).add([Document("data/api.txt", "Added note"), Document("C3", "Edited kayak")])
    write("data/stock.csv", "sku,name,price\nA1,Ridge tent,240\n")
    Path("data/old.txt").unlink(), Path("data2/other.txt").unlink()
    Path("../link").symlink_to(Path("data").resolve())
    monkeypatch.chdir("..")
    result = shop.cli("index", "link/", "--index", shop.location, "--sync")
    assert "0 added, 2 unchanged, 2 removed" in result.stdout and "left alone 2 documents" in result.stderr
    assert shop.texts() == ["Added note", "Edited kayak", "Hidden note", "New note", "Other note", "Ridge tent"]
    assert Index(shop.location).get("A1") == Document(
        "A1", "Ridge tent", {"sku": "A1", "name": "Ridge tent", "price": 240}
    )


def test_a_record_that_two_files_hold_goes_with_the_second(shop):
    for name in "a.csv", "b.csv":
        shop.run(write(name, "name,price\nTent,80\n"))
    assert [shop.run(write(name, "name,price\n"), "--sync")["removed"] for name in ("b.csv", "a.csv")] == [0, 1]


def test_sync_keeps_the_other_lists_of_a_file(shop):
    write("all.json", json.dumps({"tents": [{"name": "Ridge"}], "stoves": [{"name": "Gas"}]}))
    assert [shop.run("all.json", "--records", key, "--sync")["removed"] for key in ("tents", "stoves")] == [0, 0]


@pytest.mark.parametrize("flags", [[], ["--skip-bad"]])
@pytest.mark.parametrize(("name", "content"), [("data/bad.pdf", "%PDF cut"), ("data/bad.jsonl", '{"text": "a"}\n{cut')])
def test_sync_refuses_a_source_that_cannot_be_read(shop, name, content, flags):
    shop.run(write("data/old.txt", "Old note"))
    Path("data/old.txt").unlink()
    write("data/new.txt", "New note"), write(name, content)
    assert name in shop.refusal("data", "--sync", *flags)


def test_sync_refuses_a_missing_folder_or_a_pipe_and_follows_an_empty_folder(shop):
    shop.run(write("data/old.txt", "Old note"))
    shutil.rmtree("data")
    assert "no such file or folder" in shop.refusal("data", "--sync")
    assert "pipe" in shop.refusal("-", "--sync")
    Path("data").mkdir()
    assert shop.run("data", "--sync")["removed"] == 1


def test_sync_takes_over_the_documents_without_sources_that_it_finds(shop):
    shop.add_without_sources(write("stock.csv", STOCK))
    report = shop.run(write("stock.csv", STOCK.replace("C3,Sea kayak,900\n", "")), "--sync")
    assert report["removed"] == 0 and "left alone 1 document with no recorded source" in report["notes"][0]
    assert shop.run(write("stock.csv", "sku,name,price\nA1,Ridge tent,240\n"), "--sync")["removed"] == 1
    assert sorted(shop.documents()) == ["A1", "C3"]


def test_sources_outlast_a_move_a_copy_and_a_reread(shop, cli):
    first = Shop(cli, "local.idx")
    first.run(write("data/stock.csv", STOCK))
    Path("../moved").mkdir()
    for name in "data", "local.idx":
        shutil.move(name, "../moved")
    assert Index("../moved/local.idx").copy(shop.location) == Index(shop.location).reread() == 3
    assert "has no id" in shop.refusal(write("../moved/data/stock.csv", STOCK.replace("B2", "")))
    write("../moved/data/stock.csv", STOCK.replace("C3,Sea kayak,900\n", ""))
    for target in shop, Shop(cli, "../moved/local.idx"):
        assert target.run("../moved/data", "--sync")["removed"] == 1


TENTS, STOVES = "id,name\n1,Dome tent\n2,Ridge tent\n", "id,name\n1,Gas stove\n2,Wood stove\n"
WELLS = [("well", "depth_m"), ("Alpha", 5), ("Beta", 6), ("Gamma", 8)]
SHOPPING = [("name", "price"), ("Coffee", 4)]


def book(name="data/a.xlsx", **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    Path(name).parent.mkdir(exist_ok=True)
    workbook.save(name)
    return name


@pytest.mark.parametrize("earlier", [None, "data/stoves.csv", "data/tents.csv"])
def test_two_files_that_number_their_rows_keep_them_all(shop, earlier):
    write("data/tents.csv", TENTS), write("data/stoves.csv", STOVES)
    if earlier:
        shop.run(earlier)
    shop.run("data")
    write("data/tents.csv", TENTS.replace("Dome", "Bell"))
    assert shop.run("data", "--sync")["replaced"] == 1
    assert shop.texts() == ["Bell tent", "Gas stove", "Ridge tent", "Wood stove"]


@pytest.mark.parametrize("shape", ["files", "sheets", "tables"])
def test_different_records_with_one_id_stop_the_run(shop, shape):
    first, second = [("id", "name", "price"), ("x7", "Tent", 90)], [("id", "name", "price"), ("x7", "Stove", 20)]
    if shape == "files":
        book(A=first), book("data/b.xlsx", A=second)
    elif shape == "sheets":
        book(A=first, B=second)
    else:
        book(A=[*first, (), (), ("id", "name", "weight"), second[1]])
    assert "different records with one id" in shop.refusal("data")
    assert shop.run("data", "--id", "id")["documents"] == 1
    assert shop.run("data", "--content-ids", "--sync")["documents"] == 2


def test_a_later_export_of_the_same_things_is_not_added_beside_them(shop):
    write("data/a.csv", "id,name,price\n1,Tent,90\n"), write("data/b.csv", "id,name,price\n1,Tent,80\n")
    assert "a.csv, line 2 and data/b.csv, line 2 are different records" in shop.refusal("data")


def test_a_record_may_move_between_the_files_of_a_run(shop):
    shop.run(write("data/b.csv", "id,name\nx1,Tent\nx2,Stove\n"))
    write("data/a.csv", "id,name\nx2,Gas stove\n"), write("data/b.csv", "id,name\nx1,Tent\n")
    assert shop.run("data", "--sync")["replaced"] == 1


@pytest.mark.parametrize("flags", [[], ["--sheet", "wells"]])
def test_a_new_sheet_does_not_take_the_place_of_the_indexed_one(shop, flags):
    shop.run(book(Wells=WELLS))
    book(Shopping=SHOPPING, Wells=WELLS[:-1])
    assert shop.run("data", "--sync", *flags)["removed"] == 1
    assert shop.run("data", "--sync", "--sheet", "Shopping")["removed"] == 0
    assert shop.run("data", "--sync")["unchanged"] == 2
    assert shop.texts() == ["Alpha", "Beta", "Coffee"]


def test_a_new_list_does_not_take_the_place_of_the_indexed_one(shop):
    wells = [{"name": "Alpha", "depth": 5}, {"name": "Beta", "depth": 6}]
    shop.run(write("a.json", json.dumps({"wells": wells})))
    write("a.json", json.dumps({"data": [{"name": "Coffee", "price": 4}], "wells": wells[:1]}))
    assert shop.run("a.json", "--sync")["removed"] == 1
    assert shop.texts() == ["Alpha"]


@pytest.mark.parametrize(("title", "flags"), [("Wells", ["--sheet", "WELLS"]), ("Bores", ["--sheet", "Bores"])])
def test_sync_knows_a_sheet_under_another_name(shop, title, flags):
    shop.run(book(Wells=WELLS, Shopping=SHOPPING), "--sheet", "Wells")
    book(**{title: WELLS[:-1]}, Shopping=SHOPPING)
    assert shop.run("data", "--sync", *flags)["removed"] == 1


@pytest.mark.parametrize("name", ["data/a.xlsx", "data/a.csv", "data/a.html"])
def test_sync_refuses_a_file_whose_save_failed(shop, name):
    shop.run(book(Wells=WELLS) if name.endswith("xlsx") else write(name, STOCK), write("data/note.md", "Note"))
    write("data/never.csv", ""), write("data/note.md", "")
    assert shop.run("data", "--sync")["removed"] == 1
    assert f"{name}: it has zero bytes" in shop.refusal(Path(write(name, "")).parent, "--sync")


@pytest.mark.parametrize("place", ["sub/local.idx", "../local.idx"])
def test_sync_follows_an_index_that_moved_alone(shop, cli, place):
    write("data/a.md", "Tent $5"), write("data/b.md", "Kayak"), write("data/stock.csv", STOCK)
    Shop(cli, "local.idx").run("data")
    Path("sub").mkdir()
    moved = Shop(cli, shutil.move("local.idx", place))
    write("data/a.md", "Tent $6"), Path("data/b.md").unlink()
    write("data/stock.csv", "sku,name,price\nA1,Bell tent,240\n")
    moved.run("data", "--sync")
    assert moved.texts() == ["Bell tent", "Tent $6"] and "A1" in moved.documents()


def test_an_index_that_moved_with_its_files_keeps_them_beside_their_successors(shop, cli):
    Shop(cli, "local.idx").run(write("data/a.md", "Old"))
    Path("archive").mkdir()
    shutil.move("data", "archive"), shutil.move("local.idx", "archive")
    write("data/b.md", "New")
    assert Shop(cli, "archive/local.idx").run("data", "--sync")["documents"] == 2


def test_sync_follows_links(shop):
    write("v1/a.md", "Tent $5"), write("v1/b.md", "Kayak"), write("v2/a.md", "Tent $6")
    Path("v2/link.md").symlink_to(Path(write("elsewhere/c.md", "Stove")).resolve())
    Path("current").symlink_to("v1")
    shop.run("current")
    Path("current").unlink(), Path("current").symlink_to("v2")
    shop.run("current", "--sync")
    assert shop.texts() == ["Stove", "Tent $6"]
    Path("elsewhere/c.md").unlink()
    assert shop.run("current", "--sync")["removed"] == 1


def test_sync_tells_of_documents_whose_folder_was_renamed(shop):
    shop.run(write("old/a.md", "Tent"))
    Path("old").rename("new")
    assert "old/a.md. To remove them" in shop.run("new", "--sync")["notes"][0]
    Path("old").mkdir()
    assert shop.run("old", "new", "--sync")["documents"] == 1
