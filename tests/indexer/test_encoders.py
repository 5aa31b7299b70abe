import numpy as np
import pytest

from numseek import Index, NumseekError
from numseek.indexer.encoders import hub
from numseek.indexer.encoders.loading import DEFAULT_MODEL, load_encoder

TEXTS = ["A tent.", "", "Café au lait costs 3,50 €.", "A long text about rivers and their many bridges. " * 60]


@pytest.fixture(scope="module")
def reference():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(DEFAULT_MODEL, device="cpu")


def test_the_default_gives_the_vectors_of_sentence_transformers(reference):
    np.testing.assert_allclose(load_encoder().encode(TEXTS), reference.encode(TEXTS), atol=1e-5)


def test_an_index_reopens_with_the_model_folder_that_built_it(reference, tmp_path, monkeypatch):
    reference.save(str(tmp_path / "model"))
    monkeypatch.chdir(tmp_path)
    Index("shop.idx", encoder="model").add(["Dome tent, 2 kg", "Rye bread, 1 kg"])
    monkeypatch.chdir(tmp_path.parent)
    assert Index(tmp_path / "shop.idx").search("tent under 3 kg")[0].text == "Dome tent, 2 kg"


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


@pytest.mark.parametrize(("output", "message"), [([1.0, 2.0], "shape"), ([[np.nan, 1.0]], "not finite")])
def test_bad_output_from_an_own_encoder_is_refused(output, message):
    class Broken:
        def encode(self, texts):
            return output

    with pytest.raises(NumseekError, match=message):
        load_encoder(Broken()).encode(["tent"])
