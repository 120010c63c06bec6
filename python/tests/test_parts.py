"""Pasting, listing and comparing cells, against NumPy, and a world's name, author and comments."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

from teralife import World

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])


def plane(**settings):
    return World(edges="none", density=0, **settings)


def soup(shape, states=2, seed=1):
    return np.random.default_rng(seed).integers(states, size=shape)


def places(array, top=0, left=0):
    return [(top + y, left + x) for y, x in np.argwhere(array).tolist()]


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("turn", [0, 1, 2, 3, -1])
@pytest.mark.parametrize("engine", ["cpu", "gpu"])
def test_a_paste_is_turned_as_numpy_does_and_wraps_round_a_torus(engine, turn, flip):
    under, part = soup((50, 90), 3), np.pad(soup((7, 37), 3, seed=2), ((1, 0), (0, 3)))
    turned = np.rot90(np.fliplr(part) if flip else part, turn)
    over = np.zeros_like(under)
    over[: turned.shape[0], : turned.shape[1]] = turned
    over = np.roll(over, (45, -6), (0, 1))
    for pattern in [part, World.from_numpy(part, rule="/2/3")]:
        world = World.from_numpy(under, rule="/2/3", engine=engine)
        assert world.paste(pattern, 45, -6, turn=turn, flip=flip) is world
        assert np.array_equal(world.to_numpy(), np.where(over, over, under))


def test_every_kind_of_pattern_is_pasted_by_its_top_left_corner(tmp_path):
    for ending in ["rle", "tlife"]:
        World("glider", size=40).step(8).save(tmp_path / f"glider.{ending}")
    far = World("glider").step(2**80)
    files = [tmp_path / "glider.rle", str(tmp_path / "glider.tlife")]
    texts = ["bo$2bo$3o!", ".O.\n..O\nOOO\n", far.to_rle()]
    for pattern in ["glider", *texts, *files, GLIDER, GLIDER.tolist(), GLIDER == 1, far]:
        for y, x in [(-7, 11), (2**70, -(2**90))]:
            assert plane().paste(pattern, y, x).cells() == places(GLIDER, y, x), pattern


@pytest.mark.parametrize("engine", ["sparse", "hashlife", "cpu"])
def test_parts_that_are_far_apart_cost_by_their_cells(engine):
    apart = 10**15 if engine != "cpu" else 2000
    pair = plane().paste("glider").paste("glider", apart, apart)
    world = plane(engine=engine).paste(pair, 5, 5, flip=True).step(4)
    mirrored = np.fliplr(GLIDER)
    assert world.cells() == places(mirrored, 6, apart + 4) + places(mirrored, apart + 6, 4)
    assert world == World(world.to_rle()) != pair


def test_a_world_can_be_pasted_into_itself_and_an_empty_one_changes_nothing():
    world = plane().paste("glider")
    world.paste(world, 10, 0).paste(plane()).paste(plane().to_rle()).paste([[0]])
    assert world.cells() == places(GLIDER) + places(GLIDER, 10)


def test_a_pattern_is_read_under_the_world_s_rule_unless_it_names_one():
    assert plane(rule="WireWorld").paste("ABC!").to_numpy().tolist() == [[1, 2, 3]]
    history = "x = 5, y = 1, rule = LifeHistory\nABCDE!"
    assert plane().paste(history).to_numpy().tolist() == [[1, 0, 1, 0, 1]]
    assert plane().paste("x = 2, y = 1, rule = WireWorld\n2A!").population == 2
    with pytest.warns(UserWarning, match="another pattern follows"):
        plane().paste("x = 2, y = 1\n2o!\nx = 1, y = 1\no!")


def test_pasted_cells_are_newborn_and_the_others_keep_their_ages():
    old = World("block", max_age=4).step(3)
    world = old.copy().paste(old, 5, 5).paste(np.zeros((9, 9), int), -4, -4)
    assert world.step().cells() == places(np.ones((2, 2)), 5, 5)


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "cause"),
    [
        (["glidr"], {}, ValueError, "did you mean glider"),
        ([Path("missing.rle")], {}, FileNotFoundError, "missing.rle"),
        (["gosper-gun"], {}, ValueError, "does not fit"),
        (["glider", 6, 0], {}, ValueError, "past the edge"),
        (["glider", 8, 0], {}, IndexError, "out of bounds"),
        (["glider", 0.5, 0], {}, TypeError, "y must be an integer"),
        (["glider"], {"turn": 90}, ValueError, "quarter turns"),
        (["glider"], {"flip": "y"}, TypeError, "True or False"),
        (["x = 2, y = 1, rule = WireWorld\nAC!"], {}, ValueError, "states past 1"),
        ([[[1, 2]]], {}, ValueError, "no state 2"),
        ([[1, 0]], {}, ValueError, "2-D"),
        ([[(0, 1), (1, 0)]], {}, TypeError, "coordinates"),
        ([None], {}, TypeError, "not NoneType"),
    ],
)
def test_a_paste_that_is_refused_changes_no_cell(arguments, keywords, error, cause):
    world = World.from_numpy(soup((8, 8)), edges="dead")
    with pytest.raises(error, match=cause):
        world.paste(*arguments, **keywords)
    assert np.array_equal(world.to_numpy(), soup((8, 8)))


@pytest.mark.parametrize("settings", [{"engine": "cpu"}, {"engine": "gpu"}, {"edges": "none"}])
def test_the_cells_are_listed_as_numpy_finds_them(settings):
    array = soup((300, 700), 3)
    array[:, 100:600] = 0
    world = World.from_numpy(array, rule="/2/3", **settings)
    assert world.cells() == places(array)
    assert world.cells(states=True) == [(y, x, array[y, x]) for y, x in places(array)]


def test_too_many_cells_are_refused_but_can_be_compared():
    gun = World("gosper-gun").step(3 * 10**30)
    for take_out in [gun.cells, gun.to_rle]:
        with pytest.raises(MemoryError, match="too many"):
            take_out()
    assert gun == gun.copy() != gun.copy().step(30)


@pytest.mark.parametrize(
    "settings",
    [{}, {"edges": "dead"}, {"edges": "klein"}, {"edges": "none"}, {"rule": "WireWorld"}],
)
def test_rle_is_what_is_saved_and_opens_as_an_equal_world(tmp_path, settings):
    world = World(size=(20, 30), seed=1, **settings).step(7)
    world.save(tmp_path / "world.rle")
    assert world.to_rle() == (tmp_path / "world.rle").read_text()
    opened = World(world.to_rle())
    assert opened == world and opened.generation == 7


def test_rle_warns_that_it_holds_no_ages():
    with pytest.warns(UserWarning, match="ages"):
        World("block", max_age=3).to_rle()


def test_a_dash_is_the_name_of_a_file(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name, path in [("glider", "-"), ("blinker", Path("-"))]:
        World(name).save(path)
        assert World.load("-") == World(name)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("settings", "engines"),
    [({}, ["cpu", "gpu"]), ({"edges": "none"}, ["cpu", "gpu", "sparse", "hashlife", "stream"])],
)
def test_worlds_are_equal_whatever_their_engines(settings, engines):
    worlds = [World(size=70, seed=1, engine=engine, **settings).step(30) for engine in engines]
    assert all(one == other for one in worlds for other in worlds)
    assert len(set(worlds)) == 1
    worlds[0][35, 35] ^= 1
    assert all(worlds[0] != other and other != worlds[0] for other in worlds[1:])


def test_the_rule_the_grid_the_place_and_the_ages_tell_worlds_apart():
    different = [
        World("block"),
        plane().paste("block", 3, 3),
        World("block", rule="HighLife"),
        World("block", size=8),
        World("block", size=9),
        World("block", size=8, edges="dead"),
        World("block", rule="Life:T8+1,8"),
        World("block", max_age=9),
        World("block", max_age=9).step(),
        # No cell differs from the background, which is dead in one and alive in the other.
        plane(rule="B0/S"),
        plane(rule="B0/S").step(),
    ]
    assert [different.index(world.copy()) for world in different] == list(range(len(different)))
    assert World("2o$2o!", rule="23/3") == World("block").step(5) != "block"


def test_a_world_that_is_a_key_is_found_after_a_step():
    worlds = [World("glider"), World("acorn")]
    names = {world: world.name for world in worlds}
    assert [names[world.step(9)] for world in worlds] == ["glider", "acorn"]


def saved_as(ending):
    def reopen(world):
        world.save(f"world.{ending}")
        return World.load(f"world.{ending}")

    return reopen


def pickled(world):
    return pickle.loads(pickle.dumps(world))


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, pickled, *map(saved_as, ["tlife", "rle", "mc", "lif"])]
)
@pytest.mark.parametrize("start", [plane, lambda: World("gosper-gun")])
def test_the_name_author_and_comments_outlast_an_edit(tmp_path, monkeypatch, start, duplicate):
    monkeypatch.chdir(tmp_path)
    world = start()
    text = ("Zoë's <b>", "Ada & Bob", "x = 1, y = 1\n\n3o!\n#N not the name")
    world.name, world.author, world.comments = text
    other = duplicate(world.paste("block", 50, 50))
    assert (other.name, other.author, other.comments) == text
    assert other == world


def test_a_pickle_remembers_whose_cells_have_been_edited():
    theirs = World("#N Pair\n#O Someone\n2o!")
    theirs.name = "Mine"
    rle = pickled(pickled(theirs).paste("block", 5, 5)).to_rle()
    assert "#N Mine\n#C Built from a pattern, by Someone\n" in rle and "#O" not in rle
    theirs.author = "Me"
    assert "#N Mine\n#O Me\n" in pickled(theirs).paste("block", 5, 5).to_rle()


def test_text_that_no_file_could_hold_is_refused_and_none_removes_it():
    world = World("glider")
    for field, value, error in [
        ("name", "two\n3o!", ValueError),
        ("author", "two\rlines", ValueError),
        ("name", 5, TypeError),
        ("comments", "x" * 2**22, MemoryError),
    ]:
        with pytest.raises(error):
            setattr(world, field, value)
    assert world.to_rle() == World("glider").to_rle()
    world.comments = ["one\r3o!", "two\u20283o!"]
    assert World(world.to_rle()) == world
    world.name = world.author = world.comments = None
    assert (world.name, world.author, world.comments) == (None, None, "")
