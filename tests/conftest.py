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
