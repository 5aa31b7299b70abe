"""Fitting the linking weights."""

import json

from numseek.eval.linking import study
from numseek.eval.linking.examples import model_labelled


def test_weights_are_written_and_help_on_a_source_that_was_left_out(tmp_path, monkeypatch):
    sources = [source for source in model_labelled() if source.name in ("homes", "jobs")]
    monkeypatch.setattr(study, "model_labelled", lambda: sources)
    report = study.study(None, tmp_path / "weights.json", lambda *_: None)
    written = json.loads((tmp_path / "weights.json").read_text("utf-8"))
    assert "model-labelled" in written["credits"]
    assert written["weights"]["measure"]["label has all of the measure"] > 0
    assert report.keys() == {"homes", "jobs"}
    assert all(own["fitted"]["right"] >= own["left out"]["right"] > 0.5 for own in report.values())
