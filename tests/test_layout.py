"""The project's own rules: imports run one way, and the public surface is what was promised."""

import ast
import tomllib

import pytest

import numseek
from support import ROOT

MAY_IMPORT = {
    "indexer": {"indexer"},
    "engine": {"indexer", "engine"},
    "corpora": {"indexer", "corpora"},
    "eval": {"indexer", "engine", "corpora", "eval"},
}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for top, _, rest in (module.partition(".") for module in imported_modules(path)):
            assert top != "pickle", path
            assert top != "numseek" or rest.partition(".")[0] in MAY_IMPORT[folder], f"{path} imports numseek.{rest}"


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for top in ("app", *MAY_IMPORT) for path in (ROOT / top).rglob("*.py")}
    assert set(listed) == {".".join(["numseek", *folder.parts]).replace("numseek.app", "numseek") for folder in folders}


def test_the_public_names_are_the_released_ones():
    """A name may be added here, and never removed."""
    released = (
        "AddReport Condition Difference Document Encoder Figure Hit Index Match NEKG NumseekError Plan Quantity "
        "Results Settings Sort UpdateReport extract parse rerank second_look"
    )
    assert sorted(numseek.__all__) == released.split()
    assert all(getattr(numseek, name).__doc__ for name in numseek.__all__)
