import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
from contextlib import contextmanager

import httpx
import pytest

import numseek
from numseek.corpora import demo
from support import ROOT, blocks, run_in_shell

PROGRAM = shutil.which("numseek", path=sysconfig.get_path("scripts"))


@contextmanager
def launched(*arguments, **environment):
    command = [PROGRAM, *map(str, arguments), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            url = next(found[0] for line in process.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.terminate()
        assert (process.stdout.read(), process.wait()) == ("", 0)


def test_another_processes_commits_show_up_and_a_token_alone_allows_nothing(shop_copy):
    with launched("serve", "--index", shop_copy, NUMSEEK_TOKEN="sesame") as client, numseek.Index(shop_copy) as index:
        asked = {"q": "tent under 500 g", "strict": 1}
        assert client.get("/search", params=asked).json()["hits"] == []
        index.add([{"id": "bivy", "text": "Bivy tent, weighs 400 g."}])
        index.delete(["dome"])
        index.compact()
        assert [hit["id"] for hit in client.get("/search", params=asked).json()["hits"]] == ["bivy"]
        assert client.get("/documents/dome").status_code == 404
        assert client.delete("/documents/bivy", headers={"Authorization": "Bearer sesame"}).status_code == 403
        assert client.get("/health", headers={"Host": "shop.example"}).status_code == 403


def test_a_writable_server_creates_its_index(tmp_path):
    arguments = "serve", "--index", tmp_path / "new.idx", "--writable", "--allow-host", "shop.example"
    with launched(*arguments, NUMSEEK_TOKEN="sesame") as client:
        headers = {"Authorization": "Bearer sesame", "Host": "shop.example"}
        assert client.post("/documents", json=["A kite, 2 m wide."], headers=headers).json()["added"] == 1
    assert len(numseek.Index(tmp_path / "new.idx", create=False)) == 1


def test_the_demo_serves_its_corpus_and_clears_it_away(tmp_path):
    with launched("demo", "--serve", TMPDIR=str(tmp_path)) as client:
        assert client.get("/ui/start").json() == {
            "documents": len(demo.documents()) + len(demo.reports()),
            "examples": [*demo.QUERIES, *demo.QUESTIONS],
        }
        assert list(tmp_path.rglob("demo.idx"))
    assert not list(tmp_path.rglob("demo.idx"))


def test_what_stops_it_from_starting_is_said_in_a_line(cli, shop_path, tmp_path, monkeypatch):
    def refusal(*arguments):
        result = cli("serve", *arguments)
        assert result.exit_code == 1
        return result.stderr

    assert "there is no index" in refusal("--index", tmp_path / "none.idx", "--port", 0)
    monkeypatch.setenv("NUMSEEK_TOKEN", " ")
    assert "export NUMSEEK_TOKEN=" in refusal("--index", shop_path, "--writable", "--port", 0)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in refusal("--index", shop_path, "--port", taken.getsockname()[1])
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[server]"' in refusal("--index", shop_path, "--port", 0)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("words", "expected"), [("se", ["search", "serve"]), ("serve --w", ["--writable"]), ("demo --se", ["--serve"])]
)
def test_bash_completes_commands_and_flags(words, expected):
    script = f"""
        eval "$(_NUMSEEK_COMPLETE=bash_source numseek)"
        COMP_WORDS=(numseek {words}); COMP_CWORD={len(words.split())}
        _numseek_completion numseek; echo "${{COMPREPLY[@]}}"
    """
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.stdout.split() == expected


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_completion_script(shell):
    environment = os.environ | {"_NUMSEEK_COMPLETE": f"{shell}_source"}
    script = subprocess.run([PROGRAM], env=environment, capture_output=True, text=True, check=True).stdout
    assert f"_NUMSEEK_COMPLETE={shell}_complete" in script


def test_the_manuals_requests_succeed(start, shop_copy, tmp_path):
    address = start(shop_copy, token="sesame").base_url.netloc.decode()
    printed = run_in_shell(blocks(ROOT / "docs/server.md", "sh"), tmp_path, address, NUMSEEK_TOKEN="sesame")
    assert '"id":"solo"' in printed and '"updated":1' in printed and printed.endswith('{"deleted":1}')


def test_the_storefront_is_built_served_and_updated(tmp_path):
    build, requests, update = blocks(ROOT / "docs/storefront.md", "sh")
    assert "hiking tent" in run_in_shell([build], tmp_path)
    with launched("serve", "--index", tmp_path / "shop.idx", "--allow-origin", "https://shop.example") as client:
        address = client.base_url.netloc.decode()
        before, updated, after = (run_in_shell([each], tmp_path, address) for each in (requests, update, requests))
        allowed = client.get("/suggest?q=te", headers={"Origin": "https://shop.example"}).headers
    assert '["steel kettle"]' in before and '"price":"$200"' in before and '"price":"$180"' in after
    assert "1 updated, 0 unchanged, 1 unknown" in updated
    assert allowed["access-control-allow-origin"] == "https://shop.example"
