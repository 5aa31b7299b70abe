"""Helpers that tests in several folders share."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def shared(relative):
    """A path in the evaluation data beside the checkout. Skips the test when that is absent."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}, which is other people's data and not part of this repository")
    return path


def blocks(page, language):
    """A page's examples in one language."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def run_in_shell(scripts, folder, address="", **environment):
    """What some examples print, with `numseek` on the path and `curl` sent to an address. Any failure is raised."""
    if not (shutil.which("bash") and shutil.which("curl")):
        pytest.skip("needs curl and bash")
    script = "".join(scripts).replace("localhost:8000", address).replace("curl ", "curl --fail --noproxy '*' ")
    environment |= {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
