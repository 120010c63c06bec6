"""Files, copies, pictures and analysis."""

import copy
import doctest
import io
import pickle
import warnings
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import teralife
from teralife import World

HERE = Path(__file__).parent


@pytest.mark.parametrize("ending", ["tlife", "rle", "rle.gz", "mc", "cells", "lif", "l106", "apg"])
def test_each_format_is_saved_and_loaded(tmp_path, ending):
    world, path = World("pulsar"), tmp_path / f"pulsar.{ending}"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        world.save(path)
    assert World.load(path).identify()["name"] == "pulsar"


def test_a_format_that_loses_something_warns(tmp_path):
    with pytest.warns(UserWarning, match="rule"):
        World("replicator").save(tmp_path / "replicator.cells")


@pytest.mark.parametrize(
    "duplicate",
    [World.copy, copy.copy, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))],
)
@pytest.mark.parametrize(
    "settings", [{"max_age": 5}, {"edges": "none", "rule": "/2/3"}, {"rule": "WireWorld"}]
)
def test_a_copy_goes_on_as_the_original_does_and_apart_from_it(duplicate, settings):
    world = World(size=40, seed=3, **settings).step(3)
    other = duplicate(world).step(9)
    assert (world.generation, other.generation, other.seed) == (3, 12, 3)
    assert world.step(9).digest == other.digest


def test_a_pickle_of_version_1_opens():
    world = pickle.loads((HERE / "glider-v1.pickle").read_bytes())
    assert (world.generation, world.identify()["name"]) == (4, "glider")


def test_a_pickle_of_version_2_opens_and_knows_that_its_authors_cells_were_edited():
    world = pickle.loads((HERE / "edited-v2.pickle").read_bytes())
    assert (world.name, world.author, world.population) == ("Mine", "Someone", 6)
    assert "#N Mine\n#C Built from a pattern, by Someone\n" in world.to_rle()


def test_a_world_is_a_picture_of_its_cells():
    cells = np.random.default_rng(1).integers(2, size=(20, 30))
    world = World.from_numpy(cells)
    pixels = np.asarray(Image.open(io.BytesIO(world.picture(scale=1).data)).convert("L"))
    assert np.array_equal(pixels > 128, cells)
    assert Image.open(io.BytesIO(world._repr_png_())).size == (480, 320)


def test_an_animation_has_each_generation_and_leaves_the_world_as_it_was():
    world = World(size=24, seed=1)
    animation = Image.open(io.BytesIO(world.animate(10, every=2, scale=1).data))
    assert (animation.n_frames, world.generation) == (5, 0)
    animation.seek(4)
    assert np.array_equal(np.asarray(animation.convert("L")) > 128, world.step(8).to_numpy())


def test_results_are_the_published_ones_as_data_that_pandas_takes():
    world = World("r-pentomino")
    assert pd.Series(world.identify())[["lifespan", "final_population"]].tolist() == [1103, 116]
    series = pd.DataFrame(world.population_series(1103, every=100))
    assert series.iloc[[0, -1]].to_numpy().tolist() == [[0, 5], [1103, 116]]
    census = world.census()
    assert pd.DataFrame(census).set_index("name")["count"][["block", "glider"]].tolist() == [8, 6]
    assert census.details == {"other_cells": 0}


def test_a_search_gives_finds_that_open(tmp_path):
    finds = teralife.search("HighLife", 50, seed="a", report=tmp_path / "finds.html")
    assert finds.details["soups"] == 50
    ship = pd.DataFrame(finds).dropna(subset="speed").iloc[0]
    ash = World(ship["samples"][0], rule="HighLife").step(20_000).census()
    assert ship["apgcode"] in [row["apgcode"] for row in ash]
    assert ship["apgcode"] in (tmp_path / "finds.html").read_text()


def test_a_search_lists_the_ships_that_leave_small_soups_which_explode():
    finds = teralife.search("Seeds", 50, soup_size=5, seed="a")
    moon = next(row for row in finds.details["escaped"] if row["apgcode"] == "xq1_69")
    assert moon["speed"] == "c orthogonal"
    assert max(World(moon["samples"][0], rule="Seeds").to_numpy().shape) <= 5


def test_verify_says_what_it_compared():
    assert "every cell matches" in World(size=100, engine="gpu").verify(64)


def test_the_examples_in_the_docstrings_and_the_manual_hold():
    for result in [
        doctest.testmod(teralife),
        doctest.testfile(str(HERE / "../../docs/python.md"), False, optionflags=doctest.ELLIPSIS),
    ]:
        assert result.attempted > 0 and result.failed == 0


def test_the_notebook_shows_pictures_and_finds_the_71_collisions_in_ten_lines():
    notebook = nbformat.read(HERE / "../examples/tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    kinds = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        for kind in output.get("data", {})
    }
    assert {"image/png", "text/html"} <= kinds
    [collisions] = [cell for cell in notebook.cells if cell.source.endswith("len(collisions)")]
    assert collisions.outputs[0]["data"]["text/plain"] == "71"
    assert len(collisions.source.splitlines()) <= 10


def test_an_assumption_about_a_file_and_a_search_that_ends_early_warn():
    with pytest.warns(UserWarning, match="another pattern follows"):
        World("x = 2, y = 1\n2o!\nx = 1, y = 1\no!")
    with pytest.warns(UserWarning, match="explosive"):
        assert teralife.search("B2/S", 500, seed=1).details["seed"] == "1_"


@pytest.mark.parametrize("rules", ["Life,Seeds", "B3/S23..B36/S23"])
def test_a_search_of_several_rules_is_sent_to_the_command(rules):
    with pytest.raises(ValueError, match="one rule"):
        teralife.search(rules, 10)
