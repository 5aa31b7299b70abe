import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli():
    """Runs `numseek ARGS...` in this process. An exception that would be a traceback fails the test."""
    from numseek.cli.main import main

    def run(*arguments, input=None):
        return CliRunner().invoke(main, [str(argument) for argument in arguments], input=input, catch_exceptions=False)

    return run


@pytest.fixture
def indexed(tmp_path_factory):
    """Builds an index from {id: text} or a list of records."""
    import numseek

    def build(documents, **options):
        index = numseek.Index(tmp_path_factory.mktemp("index"), **options)
        index.add(
            [{"id": id_, "text": text} for id_, text in documents.items()] if isinstance(documents, dict) else documents
        )
        return index

    return build


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program that a test needs. There, only the evaluation data may be missing."""
    report = yield
    if os.environ.get("NUMSEEK_TEST_NO_SKIPS") and report.skipped and "../shared" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
