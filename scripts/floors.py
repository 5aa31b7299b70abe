"""Tests numseek with the oldest release of each dependency that pyproject.toml allows.

    python scripts/floors.py [PYTEST ARGUMENTS...]

It installs the base dependencies and the light extras from wheels into the virtual environment build/floors, and runs
the tests that need no more. Use the oldest supported Python, since old releases have no wheels for new ones.
"""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / "build" / "floors"
EXTRAS = ("files", "server", "opensearch")
TEST_TOOLS = ("httpx", "hypothesis", "matplotlib", "pandas", "pytest", "python-docx", "python-pptx", "reportlab")
CORE_TESTS = (
    "tests/indexer",
    "tests/engine",
    "tests/app",
    # These need torch, quantulum3, a framework or a browser.
    "--ignore=tests/indexer/test_encoders.py",
    "--deselect=tests/indexer/reading/test_extraction.py::test_quantulum3",
    "--ignore=tests/indexer/test_nekg_embedding.py",
    "--ignore-glob=tests/app/test_framework_*",
    "--ignore-glob=tests/app/test_llamaindex_*",
    "--ignore-glob=tests/app/test_mcp*",
    "--ignore=tests/app/server/test_page_in_browser.py",
)


def floors() -> list[str]:
    """Each requirement, pinned to its lower bound."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [requirement for extra in EXTRAS for requirement in project["optional-dependencies"][extra]]
    return [requirement.replace(">=", "==") for requirement in project["dependencies"] + extras]


def main() -> int:
    """The exit status of the first step that fails."""
    venv.create(ENVIRONMENT, with_pip=True)
    python = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
    print("Installing", *floors(), flush=True)
    for step in (
        ["pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:", *floors(), *TEST_TOOLS],
        ["pip", "install", "--quiet", "--no-deps", "--editable", "."],
        ["pytest", *(sys.argv[1:] or CORE_TESTS)],
    ):
        if status := subprocess.run([python, "-m", *step], cwd=ROOT).returncode:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
