//! Trees against a plain set of cells.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use proptest::prelude::*;

use crate::grid::quadtree::{LEAF_LEVEL, LeafCanvas, LeafForm, Quadtree, Root, Squares};
use crate::grid::{BigPoint, BigRect, Cell, Cells, Point, Rect};
use crate::testing;

/// The cells that are not dead, by their x and y.
type Model = BTreeMap<(i64, i64), Cell>;

fn rect() -> impl Strategy<Value = Rect> {
    (-200..200i64, -200..200i64, 1..150i64, 1..150i64)
        .prop_map(|(x, y, width, height)| Rect::new(Point { x, y }, width, height))
}

/// A point that is near, far, or past any machine integer.
fn origin() -> impl Strategy<Value = BigPoint> {
    let coordinate = || (-99..99i64, prop::sample::select(vec![0u32, 3, 40, 70, 3000]));
    [coordinate(), coordinate()]
        .prop_map(|axes| axes.map(|(at, shift)| BigInt::from(at) << shift).into())
}

/// Writes random cells of three states over some rectangles, in a tree and in a model of it. The
/// seed also chooses the form of the tree's leaves.
fn written(origin: &BigPoint, rects: &[Rect], seed: u64) -> (Quadtree, Model) {
    let form = if seed.is_multiple_of(2) { LeafForm::Whole } else { LeafForm::Small };
    let mut tree = Quadtree::with_leaf_form(2, form);
    let mut model = Model::new();
    let mut random = fastrand::Rng::with_seed(seed);
    for &rect in rects {
        let mut cells = Cells::new(rect, 2);
        for at in rect.points() {
            // One cell in twelve has state 1, and one has state 2.
            let cell = Cell::from_state(random.u8(..12).saturating_sub(9));
            cells.set(at, cell);
            model.insert((at.x, at.y), cell);
        }
        tree.write(origin, &cells);
    }
    model.retain(|_, cell| *cell != Cell::DEAD);
    (tree, model)
}

fn read_back(tree: &Quadtree, origin: &BigPoint) -> Model {
    let cells = tree.read(origin, Rect::centred(801, 801));
    cells.occupied().map(|(at, cell)| ((at.x, at.y), cell)).collect()
}

fn points_of(model: &Model) -> impl Iterator<Item = Point> {
    model.keys().map(|&(x, y)| Point { x, y })
}

fn densities(tree: &Quadtree, squares: &Squares) -> Vec<f32> {
    let mut shares = vec![0.0; squares.count()];
    tree.add_densities(squares, &mut shares);
    shares
}

/// The model's cells in each square. The model is counted from `origin`.
fn counts_by_square(model: &Model, origin: &BigPoint, squares: &Squares) -> Vec<f32> {
    let seen = squares.rect().counted_from(origin).unwrap();
    let mut counts = vec![0.0; squares.count()];
    for at in points_of(model).filter(|&at| seen.contains(at)) {
        let column = (at.x - seen.left) >> squares.level;
        let row = (at.y - seen.top) >> squares.level;
        counts[(row * i64::from(squares.across) + column) as usize] += 1.0;
    }
    counts
}

proptest! {
    #![proptest_config(testing::cases(60))]

    #[test]
    fn cells_are_found_where_they_were_written(
        origin in origin(),
        rects in prop::collection::vec(rect(), 0..4),
        seed: u64,
        level in 1..9u32,
    ) {
        let (tree, model) = written(&origin, &rects, seed);
        prop_assert_eq!(&read_back(&tree, &origin), &model);
        prop_assert_eq!(tree.population(), model.len() as u64);
        let bounds = Rect::around(points_of(&model)).map(BigRect::from);
        prop_assert_eq!(tree.bounds(), bounds.map(|bounds| bounds.shifted(&origin)));

        let (region, region_origin) = tree.region().unwrap();
        let cells_in = |rect| tree.read(&region_origin, rect).occupied().count();
        prop_assert_eq!(region.rects().map(cells_in).sum::<usize>(), model.len());

        let view = BigRect::from(Rect::centred(300, 200)).shifted(&origin);
        let squares = Squares::over(&view, level);
        let area = 4f32.powi(level as i32);
        let counts = Vec::from_iter(densities(&tree, &squares).iter().map(|share| share * area));
        prop_assert_eq!(counts, counts_by_square(&model, &origin, &squares));
    }

    #[test]
    fn the_digest_and_a_comparison_see_only_the_cells(
        origin in origin(),
        rects in prop::collection::vec(rect(), 1..4),
        seed: u64,
        changed in rect(),
    ) {
        let (tree, model) = written(&origin, &rects, seed);
        let mut canvas = LeafCanvas::new(2, &origin);
        model.iter().for_each(|(&(x, y), &cell)| canvas.set_many(Point { x, y }, 1, cell));
        let mut other = canvas.into_tree();
        prop_assert_eq!(other.digest(), tree.digest());
        prop_assert_eq!(other.difference(&tree), None);

        let mut cell = other.read(&origin, Rect::new(changed.corner(), 1, 1));
        cell.complement();
        other.write(&origin, &cell);
        prop_assert_ne!(other.digest(), tree.digest());
        prop_assert_eq!(other.difference(&tree), Some(origin.plus(changed.corner())));
    }

    #[test]
    fn erasing_kills_the_rectangle_alone(
        rects in prop::collection::vec(rect(), 1..4),
        seed: u64,
        mut erased in rect(),
        is_wide: bool,
    ) {
        if is_wide {
            erased.width = 1 << 59;
        }
        let (mut tree, mut model) = written(&BigPoint::ORIGIN, &rects, seed);
        tree.erase(erased);
        model.retain(|&(x, y), _| !erased.contains(Point { x, y }));
        prop_assert_eq!(read_back(&tree, &BigPoint::ORIGIN), model);
    }
}

#[test]
fn a_full_square_of_side_2_to_the_9000_is_counted_sampled_and_refused_as_cells() {
    let mut tree = Quadtree::new(1);
    let leaf = tree.store.add_leaf(&[[!0; 16]]);
    let node = (LEAF_LEVEL..9000).fold(leaf, |node, _| tree.store.add_branch([node; 4]));
    tree.set_root(Root { node, level: 9000 });
    assert_eq!(tree.population(), crate::Count::power_of_two(18_000));
    assert_eq!(densities(&tree, &Squares::over(&tree.bounds().unwrap(), 8998)), [1.0; 16]);
    assert_eq!(tree.clone().difference(&tree), None);
    assert!(tree.region().unwrap_err().to_string().contains(".mc"));
}
