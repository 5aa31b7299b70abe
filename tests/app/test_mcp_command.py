import asyncio
import os
import re
import shutil
import sys
import sysconfig

import pytest
from mcp import Client, StdioServerParameters

import numseek
from numseek.indexer.pages import join_pages
from numseek.indexer.records.hidden import HIDDEN_FIELDS
from numseek.mcp_server import create_server

PROGRAM = shutil.which("numseek", path=sysconfig.get_path("scripts"))
LEDGER = " ".join(f"Crate {n} held {n},250.75 litres." for n in range(1, 60))
RECORDS = [
    {"id": "solo", "text": "Solo tent, 900 g.", "brand": "Fell", "buyer": "Quillon", HIDDEN_FIELDS: ["buyer"]},
    {"id": "duo", "text": "Duo tent, 1.6 kg.", "brand": "Tarn"},
    {"id": "dome", "text": "Dome tent, 6 kg.", "brand": "Tarn"},
    {"id": "report.pdf", "text": join_pages(["Annual report.", "Revenue was $2.4 billion.", LEDGER])},
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("mcp") / "shop.idx"
    numseek.Index(path).add(RECORDS)
    return path


@pytest.fixture(scope="module")
def call(path):
    """Calls a tool through the SDK's client, in this process, and gives its text."""
    server = create_server(numseek.Index(path))

    async def ask(tool, arguments):
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    def call(tool, fails=False, **arguments):
        result = asyncio.run(ask(tool, arguments))
        assert result.is_error == fails, result
        return result.content[0].text

    return call


def cited(text):
    return re.findall(r"^\[\d+\] (\S+)", text, re.MULTILINE)


def test_the_command_serves_read_only_tools_over_stdio(path, caplog):
    async def session():
        command = StdioServerParameters(command=PROGRAM, args=["mcp", "--index", str(path)], env=dict(os.environ))
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            refused = await client.call_tool("get", {"id": "none"})
            return tools, refused, await client.call_tool("search", {"query": "revenue over $2bn", "k": 1})

    tools, refused, found = asyncio.run(session())
    assert [tool.name for tool in tools] == ["search", "similar", "suggest", "get", "describe"]
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    assert refused.is_error and "[1] report.pdf | page 2\nMEETS" in found.content[0].text
    # The client logs any line of standard output that is not a message.
    assert not [record for record in caplog.records if record.name.startswith("mcp")]


def test_search_obeys_its_options(call):
    assert set(cited(call("search", query="tent under 2 kg", strict=True))) == {"solo", "duo"}
    assert cited(call("search", query="tent under 2 kg", where={"brand": "Tarn"})) == ["duo", "dome"]
    assert len(cited(call("search", query="tent", k=1))) == 1
    assert 100 < len(call("search", query="crate over 5000 litres", max_chars=500)) <= 500
    assert call("search", query="tent over 9 kg", strict=True).endswith("Nothing was found.")


def test_get_reads_a_document_a_page_or_a_slice(call):
    assert call("get", id="solo") == 'Fields: {"brand": "Fell"}\n> Solo tent, 900 g.'
    assert call("get", id="report.pdf", page=2) == "> Revenue was $2.4 billion."
    assert call("get", id="report.pdf").startswith("Pages: 1 to 3\n> Annual report.")
    slices, start = [], 0
    for _ in range(10):
        answer = call("get", id="report.pdf", page=3, start=start, max_chars=500)
        assert len(answer) <= 500
        slices.append(answer.splitlines()[0].removeprefix("> "))
        if not (more := re.search(r"start=(\d+)", answer)):
            break
        start = int(more[1])
    assert "".join(slices) == LEDGER and len(slices) > 3
    assert sum(len(re.findall(r"\d+,250\.75 litres", piece)) for piece in slices) == 59


def test_similar_items_suggestions_and_ranges(call):
    similar = call("similar", id="duo", query="tent")
    assert cited(similar) == ["solo", "dome"] and "900 g (0.7 kg less)" in similar and "Quillon" not in similar
    assert (call("suggest", text="dome t"), call("suggest", text="quil")) == (
        "> dome tarn\n> dome tent",
        "No completion has matches.",
    )
    browsed = call("search", query="", where={"brand": "Tarn"}, sort=["-weight"], ranges=["weight"])
    assert cited(browsed) == ["dome", "duo"] and "weight: 1.5 kg to 2 kg (1)" in browsed


def test_only_a_writable_server_updates(path, tmp_path):
    index = numseek.Index(shutil.copytree(path, tmp_path / "copy.idx"))

    async def update(**options):
        async with Client(create_server(index, **options)) as client:
            return await client.call_tool("update", {"records": [{"id": "duo", "stock": 2}]})

    assert asyncio.run(update()).is_error and "stock" not in index.get("duo").fields
    assert not asyncio.run(update(writable=True)).is_error and index.get("duo").fields == {"brand": "Tarn", "stock": 2}


def test_describe_tells_what_can_be_asked(call):
    text = call("describe")
    assert text.startswith("4 documents") and "revenue (1)" in text and '- brand: "Tarn", "Fell"' in text
    assert "buyer" not in text


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("similar", {"id": "none"}, "no document"),
        ("search", {"query": "tent", "k": 0}, "k"),
        ("search", {"query": "tent", "filter": {"brand": "Fell"}}, "does not take 'filter'"),
        ("search", {"query": "tent", "where": {"year": {"after": 3}}}, "gte"),
        ("get", {"id": "none"}, "no document with the id 'none'"),
        ("get", {"id": "report.pdf", "page": 4}, "pages 1 to 3"),
        ("get", {"id": "solo", "page": 1}, "no pages"),
        ("get", {"id": "solo", "start": 99}, "past the end"),
    ],
)
def test_a_bad_call_gets_its_cause(call, tool, arguments, cause):
    assert cause in call(tool, fails=True, **arguments)


def test_what_stops_it_from_starting_goes_to_standard_error(cli, path, tmp_path, monkeypatch):
    missing = cli("mcp", "--index", tmp_path / "none.idx")
    assert (missing.exit_code, missing.stdout) == (1, "") and "there is no index" in missing.stderr
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert 'pip install ".[mcp]"' in cli("mcp", "--index", path).stderr


def test_no_text_leaves_its_quotes(indexed):
    breaks = "\x1b[31m\x85a\u2028b\u2029c\x0bd\x1ce\rf\u202e"
    server = create_server(indexed([{"id": "d", "text": f"Stove {breaks}", f"note{breaks}": breaks}]))
    lines = asyncio.run(server.call_tool("get", {"id": "d"})).content[0].text.split("\n")
    assert all(line.startswith((">", "Fields:")) and line.isprintable() for line in lines)
