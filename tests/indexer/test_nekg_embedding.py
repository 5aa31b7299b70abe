import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from numseek.indexer.errors import NumseekError
from numseek.indexer.nekg import graph
from numseek.indexer.nekg.embedding import NEKG
from numseek.indexer.nekg.retrain import retrain_command


def test_chain_links_each_entity_to_the_next():
    assert np.transpose(graph.chain(3)).tolist() == [[0, 1, 1], [1, 1, 2]]


def test_paths_double_in_length():
    assert np.transpose(graph.paths(5)).tolist()[4:] == [[0, 2, 2], [1, 2, 3], [2, 2, 4], [0, 4, 4]]


def test_interpolates_between_neighbours_and_clamps_beyond_the_ends():
    nekg = NEKG([[0, 0], [4, 0], [4, 8]], [1, 0], 10, 30)
    vectors = nekg.embed([10, 12.5, 20, 27.5, 30, -5, np.inf])
    assert vectors.tolist() == [[0, 0], [1, 0], [4, 0], [4, 6], [4, 8], [0, 0], [4, 8]]


@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 5)])
def test_vectors_go_on_a_new_last_axis(shape):
    vectors = NEKG.pretrained(0, 9).embed(np.ones(shape))
    assert (vectors.shape, vectors.dtype) == ((*shape, 32), np.float32)


@pytest.mark.parametrize(
    ("low", "values"), [(1e-9, [1e-8, 1e-5, 0.01, 10, 1e4]), (-1e6, [-99, -9, 0, 9, 99]), (0, [0, 1, 3, 7, 15])]
)
def test_log_scale_spaces_ratios_evenly(low, values):
    steps = np.diff(NEKG.pretrained(low, 1e6, scale="log").embed(values), axis=0)
    assert np.linalg.norm(steps[0]) > 0.05
    assert np.allclose(steps, steps[0], atol=1e-6)


@pytest.mark.parametrize("entities", [2, 37, 500])
def test_path_form_orders_any_two_numbers(entities):
    nekg = NEKG.train(-50, 50, entities=entities, dimensions=8, seed=3)
    vectors = nekg.embed(np.linspace(-50, 50, 1001)).astype(np.float64)
    assert (np.diff(vectors @ nekg.relation) > 0).all()
    assert (np.diff(np.linalg.norm(vectors - vectors[0], axis=1)) > 0).all()
    assert (np.diff(vectors @ vectors[0] / np.linalg.norm(vectors, axis=1)) < 0).all()


def test_paper_form_learns_which_entities_are_neighbours():
    def hits(epochs):
        nekg = NEKG.train(0, 99, form="paper", epochs=epochs)
        assert nekg.table.shape == (100, 100)
        distances = np.linalg.norm((nekg.table + nekg.relation)[:-1, None] - nekg.table, axis=2)
        np.fill_diagonal(distances, np.inf)
        return np.mean(np.abs(distances.argmin(axis=1) - np.arange(99)) == 1)

    assert hits(1) < 0.2
    assert hits(None) > 0.9


def test_training_is_seeded_and_leaves_torch_as_it_was():
    import torch

    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with torch.no_grad():
        first, again, other = (NEKG.train(0, 1, form="paper", epochs=3, seed=seed).table for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


def test_retrain_command_reproduces_the_shipped_table(tmp_path):
    assert CliRunner().invoke(retrain_command, [str(tmp_path / "table.npz")]).exit_code == 0
    assert np.allclose(NEKG.load(tmp_path / "table.npz").table, NEKG.pretrained(0, 1).table, atol=1e-3)


def test_only_training_needs_torch():
    script = """
import sys
sys.modules["torch"] = None
from numseek.indexer.nekg.embedding import NEKG
print(NEKG.pretrained(0, 1).embed(0.5).shape)
NEKG.train(0, 1)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "(32,)"
    assert "[models]" in done.stderr.splitlines()[-1]


def test_saves_at_exactly_the_given_path_and_loads_back(tmp_path):
    nekg = NEKG.pretrained(0.5, 1e6, scale="log")
    nekg.save(tmp_path / "prices")
    assert [path.name for path in tmp_path.iterdir()] == ["prices"]
    loaded = NEKG.load(str(tmp_path / "prices"))
    assert (loaded.low, loaded.high, loaded.scale) == (0.5, 1e6, "log")
    assert np.array_equal(loaded.embed([1, 77.7]), nekg.embed([1, 77.7]))


@pytest.mark.parametrize("name", ["folder", "absent/file"])
def test_a_failed_save_leaves_nothing_behind(tmp_path, name):
    (tmp_path / "folder").mkdir()
    with pytest.raises(NumseekError, match="cannot save"):
        NEKG.pretrained(0, 1).save(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]


def test_load_names_the_file_and_its_fault(tmp_path):
    path = tmp_path / "table.npz"
    with pytest.raises(NumseekError, match=r"table\.npz: No such file"):
        NEKG.load(path)
    NEKG.pretrained(0, 1).save(path)
    whole = path.read_bytes()
    for content in (b"", b"text", whole[:5000], whole[:5000] + b"\xff" * 8 + whole[5008:]):
        path.write_bytes(content)
        with pytest.raises(NumseekError, match=r"table\.npz: it is damaged"):
            NEKG.load(path)
    np.savez(path, format=np.array(1, dtype=object))  # readable only through pickle
    with pytest.raises(NumseekError, match="damaged"):
        NEKG.load(path)
    np.savez(path, format=2)
    with pytest.raises(NumseekError, match="has format 2"):
        NEKG.load(path)


@pytest.mark.parametrize("values", [np.nan, [1, None], "12", [[1], [2, 3]], 1j, 10**400, {"a": 1}])
def test_embed_refuses_what_is_not_a_number(values):
    with pytest.raises(NumseekError, match=r"NaN|real numbers"):
        NEKG.pretrained(0, 1).embed(values)


@pytest.mark.parametrize(
    "argument",
    [
        {"low": 1},
        {"low": "0"},
        {"high": np.inf},
        {"high": np.nan},
        {"scale": "square"},
        {"form": "chain"},
        {"entities": 1},
        {"dimensions": 2.5},
        {"epochs": 0},
        {"seed": -1},
    ],
)
def test_train_names_a_bad_argument(argument):
    with pytest.raises(NumseekError, match=next(iter(argument))):
        NEKG.train(**{"low": 0, "high": 1} | argument)


@pytest.mark.parametrize("table", [[[1, 2]], [1, 2], [[1], [2]], [[1, 2], [3, np.nan]]])
def test_refuses_a_malformed_table(table):
    with pytest.raises(NumseekError, match="table"):
        NEKG(table, [1, 0], 0, 1)
