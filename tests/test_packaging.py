"""A wheel and a git URL both install, and run outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT

FOLDERS = ("app", "corpora", "engine", "eval", "indexer")


def run(*command, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_wheel_built_from_a_git_url_is_complete_and_runs(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, source)
    author = "-c", "user.name=test", "-c", "user.email=test@localhost"
    for step in ["init"], ["add", "."], [*author, "commit", "-m", "."]:
        run("git", *step, cwd=source)

    pip = sys.executable, "-m", "pip"
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, f"git+{source.as_uri()}")
    run(*pip, "install", "--no-deps", "--no-compile", "--target", site, *tmp_path.glob("*.whl"))

    assert files_in(source / "app") <= files_in(site / "numseek")
    assert all(files_in(source / folder) == files_in(site / "numseek" / folder) for folder in FOLDERS[1:])
    program = "import numseek.cli.main as cli; print(cli.__file__); cli.main(['demo', 'tent under 2 kg'])"
    output = run(sys.executable, "-X", "utf8", "-c", program, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    assert output.startswith(str(site)) and "✓" in output
