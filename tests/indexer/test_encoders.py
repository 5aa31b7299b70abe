from pathlib import Path

import numpy as np
import pytest

from numseek import Index, NumseekError
from numseek.indexer.encoders import hub
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.encoders.transformer import Transformer

FULL, QUANTIZED = "sentence-transformers/all-MiniLM-L6-v2", "all-MiniLM-L6-v2-int8"
TEXTS = ["A tent.", "", "Café au lait costs 3,50 €.", "A long text about rivers and their many bridges. " * 60]


@pytest.fixture(scope="module")
def reference():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(FULL, device="cpu")


def test_the_full_model_gives_the_vectors_of_sentence_transformers(reference):
    np.testing.assert_allclose(load_encoder(FULL).encode(TEXTS), reference.encode(TEXTS), atol=1e-5)


def test_the_default_gives_nearly_the_full_models_vectors():
    cosines = (load_encoder(FULL).encode(TEXTS) * load_encoder().encode(TEXTS)).sum(axis=1)
    assert 0.97 < cosines.min() < 0.999


def test_a_quantized_vector_does_not_depend_on_the_other_texts():
    encoder = load_encoder(QUANTIZED)
    np.testing.assert_array_equal(encoder.encode(TEXTS), [encoder.encode([text])[0] for text in TEXTS])


@pytest.mark.parametrize(("own", "other"), [(QUANTIZED, FULL), (FULL, QUANTIZED)])
def test_an_index_keeps_its_weights_and_opens_with_the_other_ones(tmp_path, own, other):
    Index(tmp_path / "index", encoder=own).add([{"id": "a", "text": "Dome tent, 2 kg"}, "Rye bread, 1 kg"])
    index = Index(tmp_path / "index")
    index.add([{"id": "b", "text": "Tunnel tent, 4 kg"}])
    np.testing.assert_array_equal(vector_of(index, "b"), load_encoder(own).encode(["Tunnel tent, 4 kg"])[0])
    assert Index(tmp_path / "index", encoder=other).search("tent under 3 kg")[0].id == "a"
    Index(tmp_path / "other", encoder=other).add(["Sea kayak"])
    assert index.copy(tmp_path / "other") == 3


def test_on_a_gpu_the_default_is_the_full_model():
    assert load_encoder(None, "cuda").name == FULL


def test_an_index_reopens_with_the_model_folder_that_built_it(reference, tmp_path, monkeypatch):
    reference.save(str(tmp_path / "model"))
    monkeypatch.chdir(tmp_path)
    Index("shop.idx", encoder="model").add(["Dome tent, 2 kg", "Rye bread, 1 kg"])
    monkeypatch.chdir(tmp_path.parent)
    assert Index(tmp_path / "shop.idx").search("tent under 3 kg")[0].text == "Dome tent, 2 kg"


@pytest.fixture
def saved(reference, tmp_path, monkeypatch):
    """Saves the model, with some attributes changed."""

    def save(**attributes):
        for name, value in attributes.items():
            monkeypatch.setattr(reference, name, value)
        reference.save(str(tmp_path / "model"))
        monkeypatch.undo()
        return str(tmp_path / "model")

    return save


def vector_of(index, id_):
    return index._backend.snapshot().lookup([id_])[id_].vectors[0]


def test_a_models_passage_prompt_is_used_unless_the_index_was_built_without(reference, saved, tmp_path, monkeypatch):
    folder = saved(prompts={"query": "find: ", "passage": "a page from a book: "})
    with monkeypatch.context() as patch:
        patch.setattr(Transformer, "passage_prompt", "")
        Index(tmp_path / "old", encoder=folder).add(["Rye bread"])
    Index(tmp_path / "new", encoder=folder).add(["Rye bread"])
    for name, prompt in ("old", ""), ("new", "a page from a book: "):
        (index := Index(tmp_path / name)).add([{"id": "a", "text": "Dome tent"}])
        np.testing.assert_allclose(vector_of(index, "a"), reference.encode(f"{prompt}Dome tent"), atol=1e-5)
        assert index.search("tent")[0].id == "a"
    with pytest.raises(NumseekError, match="prompt"):
        Index(tmp_path / "old").copy(tmp_path / "new")


def test_passages_fit_a_named_models_window(reference, saved, tmp_path):
    index = Index(tmp_path / "index", encoder=saved(max_seq_length=64))
    index.add([{"id": "a", "text": TEXTS[-1]}])
    spans = index._backend.snapshot().lookup(["a"])["a"].spans
    assert 50 < max(len(reference.tokenizer(TEXTS[-1][start:end])["input_ids"]) for start, end in spans) <= 64


def test_a_model_that_is_saved_anew_is_noticed_and_reread_mends_it(saved, tmp_path):
    Index(tmp_path / "index", encoder=saved()).add([{"id": "a", "text": "Dome tent for two, with a porch"}])
    saved(max_seq_length=4)
    with pytest.raises(NumseekError, match="numseek reread"):
        Index(tmp_path / "index").search("tent")
    Index(tmp_path / "index").reread()
    assert Index(tmp_path / "index").search("tent")[0].id == "a"


def test_the_topic_is_found_with_a_model_whose_cosines_are_all_high(indexed):
    documents = {"laptop": "Laptop with a bright screen, $520.", "sandwich": "Turkey sandwich on rye, $5."}
    results = indexed(documents, encoder="intfloat/e5-small-v2").search("laptop under $500")
    assert [(hit.id, hit.on_topic) for hit in results] == [("laptop", True), ("sandwich", False)]


def test_a_model_that_cannot_be_downloaded_names_the_way_out(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(NumseekError, match=r"(?s)cannot load the model nobody/nothing.*--model FOLDER"):
        hub.model_file("nobody/nothing", "model.onnx")


def test_a_folder_that_holds_no_model_is_a_clear_error(tmp_path):
    with pytest.raises(NumseekError, match="cannot load the model"):
        load_encoder(tmp_path).encode(["tent"])


def test_an_unknown_device_is_a_clear_error():
    with pytest.raises(NumseekError, match="cannot use the device 'abacus'"):
        load_encoder(None, "abacus").encode(["tent"])


@pytest.mark.parametrize(
    ("output", "message"),
    [([1.0, 2.0], "shape"), ([[np.nan, 1.0]], "not finite"), ([[1.0], [1.0, 2.0]], "one length"), ({}, "of numbers")],
)
def test_bad_output_from_an_own_encoder_is_refused(output, message):
    class Broken:
        def encode(self, texts):
            return output

    with pytest.raises(NumseekError, match=message):
        load_encoder(Broken()).encode(["tent"])


def test_the_default_model_is_found_after_its_repository_moves_on(tmp_path, monkeypatch):
    cached = Path(hub.model_file("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    copy = tmp_path.joinpath(*cached.parts[-4:])
    copy.parent.mkdir(parents=True)
    copy.write_bytes(cached.read_bytes())
    (copy.parents[2] / "refs").mkdir()
    (copy.parents[2] / "refs" / "main").write_text("a" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert hub.model_file("Xenova/all-MiniLM-L6-v2", "tokenizer.json") == str(copy)
