import shutil
import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.parametrize(("flags", "code", "word"), [([], 0, "Skipped"), (["--require-data"], 1, "Failed")])
def test_missing_data_fails_only_where_it_is_required(tmp_path, flags, code, word):
    scripts = shutil.copytree(ROOT / "scripts", tmp_path / "checkout" / "scripts")
    (tmp_path / "shared" / "data" / "suites").mkdir(parents=True)
    done = subprocess.run([sys.executable, scripts / "scores.py", *flags], capture_output=True, text=True)
    assert done.returncode == code and done.stdout.startswith(word) and "suites/news" in done.stdout
