import json
import random
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from numseek.cli.eval_nekg import nekg_command
from numseek.eval.nekg import probes
from numseek.eval.nekg.glove import read_glove
from numseek.eval.nekg.magnitude import MagnitudeTask
from numseek.eval.nekg.masking import read_numeracy, stand_in, tokenize
from numseek.eval.nekg.methods import DICE, PAPER_NEKG, PATH_NEKG, RANDOM, Dice, methods, random_vectors
from numseek.eval.nekg.similarity import contrasts
from numseek.indexer.errors import NumseekError
from numseek.indexer.nekg.embedding import NEKG


def sentences(count):
    """Only the other number tells the magnitude of either."""
    rng = random.Random(0)
    values = (rng.uniform(2, 8) * 10 ** rng.randint(-1, 3) for _ in range(count))
    return [f"Stock moved from {value:.3f} to {value * 1.1:.3f} today." for value in values]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def invoke(*arguments):
    return CliRunner().invoke(nekg_command, [str(argument) for argument in arguments], catch_exceptions=False)


def test_dice_is_the_polar_formula_up_to_a_rotation():
    values = np.array([0, 13, 50, 51, 100])
    angles = values / 100 * np.pi
    polar = np.array([[np.sin(a) ** d * (np.cos(a) if d < 9 else 1) for d in range(10)] for a in angles])
    vectors = Dice(0, 100, 10).embed(values)
    assert np.allclose(vectors @ vectors.T, polar @ polar.T, atol=1e-5)


def test_table_1_is_reached_by_both_forms_and_not_by_chance():
    found = {name: contrasts(embed, 9999, 1000, 0) for name, embed in methods(9999, 0).items()}
    for name in (PAPER_NEKG, PATH_NEKG):
        assert found[name]["OVA"] >= 99.5
        assert found[name]["SC"] >= 99.78
        assert found[name]["BC"] >= 99.96
    assert found[PATH_NEKG]["Order"] == 100
    assert found[RANDOM]["OVA"] < 1
    assert all(40 < found[RANDOM][test] < 60 for test in ("SC", "BC", "Order"))


def test_probes_read_an_ordered_embedding_and_cannot_memorise_a_random_one():
    ordered, unrelated = NEKG.pretrained(0, 199).embed, random_vectors(199, 0)
    assert probes.list_maximum(ordered, 199, 80, 0) > 0.9
    assert probes.list_maximum(unrelated, 199, 80, 0) < 0.45
    for probe in (probes.decoding, probes.addition):
        assert probe(ordered, 199, 200, 0) < 3
        assert probe(unrelated, 199, 200, 0) > 40


def test_numerals_are_read_as_written():
    assert tokenize("i5, $1,299.50 or .5kg in 3,4") == ("i5", ",", "$", 1299.5, "or", 0.5, "kg", "in", 3, ",", 4)


def test_stand_in_masks_one_number_in_each_distinct_sentence_with_several():
    text = "It has 3 rooms. It rose 0.5 to 1,000 in all."
    found = {example[:3] for seed in range(9) for example in stand_in([text], 10, seed)}
    assert found == {
        (("it", "rose"), ("to", 1000, "in", "all", "."), 0),
        (("it", "rose", 0.5, "to"), ("in", "all", "."), 4),
    }
    assert len(stand_in([text, text], 10, 0)) == 1


def test_number_vectors_reach_the_magnitude_model_and_the_masked_number_does_not():
    task = MagnitudeTask(stand_in(sentences(600), 600, 0), {}, 0)
    assert task.score(NEKG.pretrained(0.1, 1e4, scale="log").embed, 8, 0)[0] > 80
    assert task.score(None, 8, 0)[0] < 35


def test_sentences_of_one_document_stay_in_one_split():
    examples = stand_in([" ".join(three) for three in np.reshape(sentences(90), (30, 3))], 90, 0)
    task = MagnitudeTask(examples, {}, 0)
    splits = [{examples[row].source for row in rows} for rows in (task.train, task.validation, task.test)]
    assert [len(sources) for sources in splits] == [21, 3, 6]


def test_reads_numeracy_as_an_array_or_as_lines(tmp_path):
    record = {"title": "Top 5 of 250000 hats", "offset": 9, "length": 6, "magnitude": 6}
    (tmp_path / "array.json").write_text(json.dumps([record], indent=1))
    for path in (tmp_path / "array.json", write_lines(tmp_path / "lines.json", [record])):
        assert [example[:3] for example in read_numeracy(path, 5, 0)] == [(("top", 5, "of"), ("hats",), 4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n{broken", "line 2: not valid JSON"),
        (b"[\n\n{broken", "line 3: not valid JSON"),
        (b'[{"offset": 1}]', "record 1: .*'title'"),
        (b'{"title": "a 1", "offset": 2}', "line 1: .*whole number"),
        (b'{"title": "a 1", "offset": 2, "length": 5, "magnitude": 1}', "within the title"),
        (b"PK\x03\xff", "not UTF-8"),
    ],
)
def test_a_bad_numeracy_file_is_explained(tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(NumseekError, match=rf"bad\.json.*{message}"):
        read_numeracy(tmp_path / "bad.json", 5, 0)


def test_reads_the_glove_vectors_that_are_needed(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("4 2\nthe 1 2\nto name@host 7 7\nto 3 4\nbad 1 x\n")
    assert {word: list(vector) for word, vector in read_glove(path, {"to", "absent"}).items()} == {"to": [3, 4]}
    with pytest.raises(NumseekError, match="line 5: expected a word and 2 numbers"):
        read_glove(path, {"bad"})
    with pytest.raises(NumseekError, match="no vector"):
        read_glove(path, {"absent"})


def test_command_runs_every_experiment(tmp_path):
    texts = sentences(60)
    titles = [
        {"title": text, "offset": 17, "length": len(text.split()[3]), "magnitude": at % 5}
        for at, text in enumerate(texts)
    ]
    write_lines(tmp_path / "corpus.jsonl", [{"_id": str(at), "text": text} for at, text in enumerate(texts)])
    (tmp_path / "glove.txt").write_text("stock 0.1 0.2 0.3\nmoved 0.3 0.2 0.1\n")
    out = tmp_path / "report"
    result = invoke(
        *("--quick", "--out", out, "--corpus", tmp_path, "--glove", tmp_path / "glove.txt"),
        *("--numeracy", write_lines(tmp_path / "titles.json", titles)),
    )
    assert result.exit_code == 0
    for heading in ("Table 1:", "Table 2:", "Table 3:", "Table 3, stand-in:", "t-SNE", "Timing:", "Published: NEKG"):
        assert heading in result.stdout
    results = json.loads((out / "results.json").read_text())
    assert list(results["table2"]["measured"]["addition"]) == [RANDOM, DICE, PAPER_NEKG, PATH_NEKG]
    assert results["table3"]["examples"] == {"train": 42, "validation": 6, "test": 12}
    assert results["table3"]["glove_words"] == 2
    assert "published" not in results["table3_stand_in"]
    assert results["timing"]["microseconds_per_number"][DICE]["100"] > 0
    for plot in ("tsne.png", "timing.png"):
        assert (out / plot).read_bytes().startswith(b"\x89PNG")


def test_without_torch_the_rest_still_runs(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = invoke("--quick", "--out", tmp_path, "--only", "table1", "--only", "table2", "--json")
    assert list(json.loads(result.stdout)["table1"]["measured"]) == [RANDOM, DICE, PATH_NEKG]
    assert "Skipped table2" in result.stderr
    assert "[models]" in result.stderr


def test_table_3_without_enough_text_fails_and_keeps_earlier_results(tmp_path):
    (tmp_path / "results.json").write_text("earlier")
    with pytest.raises(NumseekError, match="no experiment could run"):
        invoke("--only", "table3", "--out", tmp_path)
    corpus = write_lines(tmp_path / "few.jsonl", [{"text": text} for text in sentences(3)])
    with pytest.raises(NumseekError, match=r"at least 20 .* found 3"):
        invoke("--corpus", corpus, "--out", tmp_path)
    assert (tmp_path / "results.json").read_text() == "earlier"


def test_options_that_would_do_nothing_are_refused(tmp_path):
    assert "needs --numeracy or --corpus" in invoke("--examples", 100).stderr
    assert "add --only table3" in invoke("--corpus", tmp_path, "--only", "tsne").stderr


def test_a_broken_corpus_names_its_line(tmp_path):
    (tmp_path / "corpus.jsonl").write_text('{"text": "from 1 to 2"}\n{broken\n')
    with pytest.raises(NumseekError, match=r"corpus\.jsonl.*line 2") as caught:
        invoke("--corpus", tmp_path, "--out", tmp_path)
    assert "--skip-bad" not in str(caught.value)
