//! Every format, clean and untidy, against cells that are written out here.

mod entries;
mod partly_read;

use std::io::Write;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::engine::EngineKind;
use crate::engine::GridSpec;
use crate::fuzzing::round_trip;
use crate::grid::Point;
use crate::grid::{Edges, Fill, Size, Tally};
use crate::rule::Rule;
use crate::simulation::{Setup, Simulation};
use crate::testing;
use crate::view::picture::write_letters;
use crate::{Error, Result};

impl Canvas for Vec<(i64, i64, u8)> {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        self.extend(
            (0..64).filter(|bit| which >> bit & 1 == 1).map(|bit| (at.x + bit, at.y, state)),
        );
        Ok(())
    }
}

fn open(bytes: impl AsRef<[u8]>) -> Result<Pattern> {
    Pattern::open(Source::memory("test", bytes.as_ref()), None)
}

/// Each cell's x, y and state, in reading order.
fn cells(bytes: impl AsRef<[u8]>) -> Vec<(i64, i64, u8)> {
    let mut cells = Vec::new();
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    open(bytes).unwrap_or_else(|error| panic!("{error} in {shown:?}")).paint(&mut cells).unwrap();
    cells.sort_by_key(|&(x, y, _)| (y, x));
    cells
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const GLIDER: [(i64, i64, u8); 5] = [(1, 0, 1), (2, 1, 1), (0, 2, 1), (1, 2, 1), (2, 2, 1)];
const GLIDERS: [&str; 14] = [
    "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "bo$2b\no$3o!\n",
    "!Name: Glider\n.O\n..O\nOOO\n",
    ".*.\n..*\n***\n",
    "#Life 1.05\n#D A glider\n#N\n#P 1 0\n*\n.*\n#P 0 2\n***\n",
    "#Life 1.06\n2 2\n1 0\n2 1\n0 2\n1 2\n",
    "[M2] (golly 3.3)\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "xq4_456\n",
    "! \"glider\"\n2k3h@!\n.O\n2.O\n3O\n",
    ".O\n..O\n3O\n",
    ".#.\n..#\n###\n",
    ".X\n..X\nXXX\n",
    "0 1 0\n0 0 1\n1 1 1\n",
    "[[0, 1, 0],\n [0, 0, 1],\n [1, 1, 1]]\n",
];

#[test]
fn untidy_files_give_the_cells_of_clean_ones() {
    for clean in GLIDERS {
        let utf16 =
            |order: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(order).collect();
        let each_line = |before: &str, after: &str| {
            clean.lines().map(|line| format!("{before}{line}{after}\n")).collect::<String>()
        };
        let variants: [Vec<u8>; 17] = [
            clean.into(),
            clean.trim_end().into(),
            format!("\u{feff}{clean}").into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            utf16(u16::to_le_bytes, &format!("\u{feff}{clean}")),
            utf16(u16::to_be_bytes, clean),
            utf16(u16::to_le_bytes, &clean.replace('\n', "\r\n")),
            clean.lines().flat_map(|line| [b"\xa0\xa0", line.as_bytes(), b"\n"].concat()).collect(),
            gzipped(clean.as_bytes()),
            each_line(" \t", "  ").into(),
            each_line("\u{a0}\u{200b}", "").into(),
            each_line("> ", "").into(),
            format!("\n\n{clean}\n\n").into(),
            format!("Look what I found! 5 cells...\n\nCode: Select all\n{clean}\nEnjoy, and good luck.\n").into(),
            format!("```\n{clean}```\n").into(),
            [b"Trouv\xe9 hier:\n", clean.as_bytes()].concat(),
        ];
        for variant in variants {
            assert_eq!(cells(&variant), GLIDER, "{:?}", String::from_utf8_lossy(&variant));
        }
    }
}

#[test]
fn boards_are_read_as_spreadsheets_numpy_and_classes_write_them() {
    let (zero, one) = ("0.000000000000000000e+00", "1.000000000000000000e+00");
    for text in [
        " O\n  O\nOOO",
        "!Name: Glider\n O \n  O\nOOO\n",
        "Here it is:\n\n O\n  O\nOOO\n\nThanks!\n",
        ">  *\n>   *\n> ***\n",
        "generation 4, population 5\n O \n  O\nOOO\n",
        "010\n001\n111\n",
        "0,1,0\r\n0,0,1\r\n1,1,1\r\n",
        "a;b;c\n0;1;0\n0;0;1\n1;1;1\n",
        "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"",
        ",1,\n,,1\n1,1,1\n",
        "\t1\t\n\t\t1\n1\t1\t1\n",
        ",x,\n,,x\nx,x,x\n",
        "[[0 1 0]\n [0 0 1]\n [1 1 1]]",
        "[[0. 1. 0.]\n [0. 0. 1.]\n [1. 1. 1.]]",
        "[[False  True False]\n [False False  True]\n [ True  True  True]]",
        "array([[0, 1, 0],\n       [0, 0, 1],\n       [1, 1, 1]], dtype=uint8)",
        "glider = [[0,1,0],[0,0,1],[1,1,1]]",
        "int board[3][3] = {\n  {0, 1, 0},\n  {0, 0, 1},\n  {1, 1, 1},\n};",
        &format!("# a glider\n{zero} {one} {zero}\n{zero} {zero} {one}\n{one} {one} {one}\n"),
        ".o.\n..o\nooo\n",
        "Out[3]: array([[0, 1, 0],\n       [0, 0, 1],\n       [1, 1, 1]])\n",
        "##########\n# glider #\n##########\n.#.\n..#\n###\n",
        "#\n# glider\n#\n.#.\n..#\n###\n",
        "Glider\n******\n.O.\n..O\nOOO\n",
        ". # .\n. . #\n# # #\n",
        ". O .\n. . O\nO O O\n",
        "#####\n#N Glider\n#####\n.O.\n..O\nOOO\n",
        "Hello,\n***\nhere it is...\n.O.\n..O\nOOO\n\n***\nBye\n***\n",
    ] {
        assert_eq!(cells(text), GLIDER, "{text}");
    }
    assert_eq!(cells("###\n#..\n"), [(0, 0, 1), (1, 0, 1), (2, 0, 1), (0, 1, 1)]);
    assert_eq!(cells("A blinker:\nOOO\n").len(), 3);
    assert_eq!(cells("Blinker:\n```\n***\n```\n").len(), 3);
    assert_eq!(cells("oo\noo\n"), [(0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 1)]);
    assert_eq!(cells(",,\n1,,\n,,\n,,1\n"), [(0, 1, 1), (2, 3, 1)]);
    assert_eq!(cells("***\n").len(), 3);
}

#[test]
fn prose_with_dividers_is_not_a_pattern() {
    for divider in
        ["...", "***", "* * *", "xxx", "X", "1", "10", "#####", ". . .", "...\n...", "***\n***"]
    {
        let letter =
            format!("Hello all,\nplease draw a ship.\n{divider}\nThanks\n{divider}\nAnn\n");
        let refusal = open(letter).map(drop).expect_err(divider).to_string();
        assert!(refusal.contains("no pattern"), "{divider}: {refusal}");
    }
}

#[test]
fn a_rule_needs_no_space_after_its_tag() {
    let rule = |text: &str| {
        open(text).unwrap().rule(&Default::default()).map(|rule| rule.map(|rule| rule.to_string()))
    };
    for text in [
        "#rB36/S23\n3o!",
        "#r23/36\n3o!",
        "#r\thighlife\n3o!",
        "#rule = B36/S23\n3o!",
        "#R B36/S23\n3o!",
        "#Life 1.05\n#R23/36\n***",
        "[M2]\n#RB36/S23\n***$\n4 1 0 0 0",
    ] {
        assert_eq!(rule(text).unwrap().as_deref(), Some("B36/S23"), "{text}");
    }
    for text in ["#revised\n3o!", "#ran for a week\n3o!", "#R -3 12\n3o!", "#R 3 2\n3o!"] {
        assert_eq!(rule(text).unwrap(), None, "{text}");
    }
    assert!(rule("#rNoSuchTable\n3o!").is_err());
}

#[test]
fn an_rle_with_no_end_and_too_few_rows_is_refused_as_cut_short() {
    let with_body = |body| open(format!("x = 3, y = 3\n{body}\n"));
    for body in ["bo$2bo", "bo$2bo$"] {
        assert!(with_body(body).unwrap_err().to_string().contains("cut short"), "{body}");
    }
    for body in ["bo$2bo$3o", "bo$2bo!"] {
        assert_eq!(with_body(body).unwrap().notes(), [""; 0], "{body}");
    }
}

#[test]
fn rle_headers_may_be_loose() {
    for text in [
        "X=3,Y=3,RULE=b3/s23\nbo$2bo$3o",
        "x = 0, y = 0\nb\no$2\nbo$\n#C a remark\n3o$$!ignored",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "x=3, y=3, h=-3, v=-2\nbo$2bo$3o!",
        "x = 3, y = 3, gen = 0, rule = B3/S23, pos = 1,2 bo$2bo$3o!",
        "x = 3, y = 3\nbz$2bx$y2z!",
        "bz$2bz$3z!",
        "[code]x = 3, y = 3, rule = Day & Night\n.A$2.x$2Ay![/code]",
    ] {
        assert_eq!(cells(text), GLIDER, "{text}");
    }
    assert_eq!(cells("B.X$pA2yO!"), [(0, 0, 2), (2, 0, 24), (0, 1, 25), (1, 1, 255), (2, 1, 255)]);
    let pattern = open("#CXRLE Pos=-4,7 Gen=5000000000\n#r 23/36\no!").unwrap();
    assert_eq!(
        (pattern.origin(), pattern.generation()),
        (Some(&Point { x: -4, y: 7 }.into()), &5_000_000_000.into())
    );
    assert_eq!(pattern.rule(&Default::default()).unwrap().unwrap().to_string(), "B36/S23");
}

#[test]
fn other_keys_in_an_rle_s_header_are_noted_and_leave_its_rule_whole() {
    let map = "MAPARYXfhZofugWaH7oaIDogA";
    for (keys, rule) in [
        ("h = -3, rule = B36/S23".into(), "B36/S23"),
        ("rule = Day & Night, h = -3".into(), "B3678/S34678"),
        ("rule=R2,C2,S6-9,B7-8,NN,h=-3".into(), "R2,C2,S6-9,B7-8,NN"),
        (format!("rule = {map}== h = -3"), map),
    ] {
        let pattern = open(format!("x = 1, y = 1, {keys}\no!")).unwrap();
        assert_eq!(pattern.rule(&Default::default()).unwrap().unwrap().to_string(), rule);
        assert_eq!(pattern.notes(), ["ignored 'h' in the header"]);
    }
}

#[test]
fn a_file_of_another_kind_is_called_what_it_is() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter((0..2000).map(|_| random.u8(..)));
    let files: [(&[u8], &str); 8] = [
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a JPEG"),
        (b"GIF89a", "a GIF"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"BM\x46\x01\0\0\0\0\0\0", "a BMP"),
        (b"BZh91AY&SY", "bzip2"),
        (b"\xff\xfe\0\0o\0\0\0", "UTF-32"),
        (b"\x93NUMPY", "NumPy"),
        (b"unknown", "not text"),
    ];
    for (signature, kind) in files {
        let file = [signature, &noise, b"\n3o!\n"].concat();
        for file in [gzipped(&file), file] {
            let refusal = open(file).unwrap_err().to_string();
            assert!(refusal.contains(kind), "{refusal}");
        }
    }
    assert_eq!(cells([&b"BMW's glider:\nbo$2bo$3o!"[..], &[0; 500]].concat()), GLIDER);
}

#[test]
fn a_long_file_reads_the_same_in_parallel_batches() {
    let rows = ["2.A70BpA2$\n", "o$"].repeat(9000).concat();
    let expected = (0..9000).flat_map(|pair| {
        let first =
            (2..74).map(move |x| (x, 3 * pair, if x == 2 { 1 } else { [2, 25][x as usize / 73] }));
        first.chain([(0, 3 * pair + 2, 1)])
    });
    assert!(cells(format!("x = 0, y = 0\n{rows}!")).into_iter().eq(expected));
    let mixed = cells(format!("x = 0, y = 0\n{}!", "B2.3X40Ao\n30C$".repeat(9000)));
    let row = [&[2, 0, 0, 24, 24, 24][..], &[1; 41], &[3; 30]].concat();
    let expected = (0..9000).flat_map(|y| (0..).zip(&row).map(move |(x, &state)| (x, y, state)));
    assert!(mixed.into_iter().eq(expected.filter(|cell| cell.2 > 0)));
    let late = format!("x = 0, y = 0\n{0}B{0}", "o$\n".repeat(50_000));
    let refusal = open(late).unwrap().fit_states(Rule::default()).unwrap_err();
    assert!(refusal.to_string().contains("line 50002, column 1"), "{refusal}");
}

#[test]
fn a_fault_is_named_with_its_line_and_column() {
    let far_down = format!("x = 1, y = 1\n{}oo?", "bo$\n".repeat(200_000));
    for (text, message) in [
        ("x = 3, y = 1\no?o!", "line 2, column 2: unexpected '?'"),
        ("x = 3, y = 1\r\n\r\n é", "line 3, column 2: unexpected 'é'"),
        (&far_down, "line 200002, column 3"),
        ("bo?$2bo$\n3o!", "line 1, column 3"),
        ("x = 1, y = 1\n99999999999999999999999o!", "line 2, column 19: the count goes past"),
        ("x = 1, y = 1\n3o12", "a count has nothing after it"),
        ("x = 1, y = 1\nyX!", "line 2, column 2: states end"),
        ("x = a, y = 1\no!", "line 1, column 5: 'a' is not a whole number"),
        ("#CXRLE Pos=1,b\no!", "line 1, column 14"),
        (".O.\n.?O\nOOO", "line 2, column 2: unexpected '?'"),
        (".?O\nOOO", "line 1, column 2"),
        (".O.\nand then\nOOO", "line 2, column 1"),
        ("0,1,0\n0,2,1\n1,1,1", "line 2, column 3: unexpected '2'"),
        (",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1", "no headings"),
        ("[[0 1 ... 0 0]\n [1 1 ... 0 0]\n [0 1 0 0 0]]", "unexpected '...'"),
        ("#N/A,1,0\n0,0,1\n1,1,1", "line 1, column 1: unexpected '#N/A'"),
        (".0.\n..0\n000\n", "both dots and digits"),
        (" 1\n  1\n111\n", "line 3, column 1: the row is not as long"),
        ("-O-\n--O\nOOO\n", "line 1, column 1: unexpected '-'"),
        (".O.\n..O\nOOO <- base\n", "line 3, column 4"),
        (" O\nO?O\nOOO", "line 2, column 2: unexpected '?'"),
        ("#Life 1.05\n#P 1\n*", "line 2, column 3: expected two numbers"),
        ("#Life 1.06\n1 2\n3 4 5", "line 3, column 5"),
        ("[M2]\n*$\n4 0 2 0 0", "line 3, column 5: an earlier node's number is from 0 to 1"),
        ("[M2]\n*$\n5 1 0 0 0", "line 3, column 3: node 1 is not of level 4"),
        ("[M2]\n*********$", "line 2, column 9: a leaf is at most 8 by 8"),
        ("xs4_3", "has 2 cells, not 4"),
        ("xq4_15!", "line 1, column 7"),
        ("Dear diary", "no pattern was found"),
        ("@RULE WireWorld", "a rule and not a pattern"),
        ("# A table\nn_states:2", "a rule and not a pattern"),
        ("num_states=2", "a rule and not a pattern"),
        ("3D version=1 size=30\n2o$2o/2o!", "three-dimensional"),
        ("From a post:\nx=2 y=2 z=1 rule=3D5..7/6\n2o$2o!", "three-dimensional"),
        ("x = 1, y = 1, rul = B36/S23\no!", "line 1, column 15: expected 'rule ='"),
        ("x = 3, y = 1\no\0\0o!", "line 2, column 2"),
        ("2.O\n3O?2O\n", "line 2, column 3: unexpected '?'"),
        ("2.O\n3O2.4O12\n", "a count has nothing after it"),
        (".O\nand then\n3O", "line 2, column 1"),
        ("", "empty"),
        ("#N Glider\n#C It was here", "no cells"),
    ] {
        let found = open(text).map(drop).expect_err(message).to_string();
        assert!(found.contains(message), "{found}");
    }
    let refusal = open("o$oC!").unwrap().fit_states(Rule::default()).unwrap_err().to_string();
    assert!(refusal.contains("line 1, column 4: a cell is in state 3"), "{refusal}");
}

#[test]
fn files_that_expand_too_far_are_refused_unexpanded() {
    let doubling = (4..=58).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    let tree: String = ["[M2]\n********$\n".into()].into_iter().chain(doubling).collect();
    let bombs = [
        tree.into_bytes(),
        gzipped(&vec![b'b'; 40 << 20].into_iter().chain(*b"o!").collect::<Vec<_>>()),
    ];
    for bomb in bombs {
        let refusal = Setup::new().pattern_text(bomb).edges(Edges::Torus).start().unwrap_err();
        assert!(matches!(refusal, Error::Limit(_)), "{refusal}");
    }
    let whole = gzipped(GLIDERS[0].as_bytes());
    assert!(open(&whole[..whole.len() - 4]).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn under_life_markings_of_any_extent_are_passed_over() {
    let doubling = (2..=50).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 1));
    let tree: String =
        ["[M2]\n#R LifeHistory\n1 2 2 2 2\n".into()].into_iter().chain(doubling).collect();
    for (text, population) in
        [(&tree[..], 0), ("x = 0, y = 0, rule = LifeHistory\nA999999999999999B!", 1)]
    {
        let mut life = on_cpu().pattern_text(text).rule(Rule::default()).build().unwrap();
        assert_eq!(life.population().unwrap(), population);
    }
}

#[test]
fn gzip_of_our_own_is_never_past_the_limit() {
    let mut file = Vec::new();
    let mut encoder = gzip::GzipWriter::new(&mut file);
    encoder.write_all(&[&b"x = 1, y = 1\n"[..], &vec![b'b'; 40 << 20], b"o!"].concat()).unwrap();
    encoder.flush().unwrap();
    assert_eq!(cells(file), [(40 << 20, 0, 1)]);
}

fn on_cpu() -> Setup {
    Setup::new().engine(EngineKind::Cpu)
}

/// Saves a world under this name, and opens the file with these settings.
fn save_and_reopen(
    simulation: &mut Simulation,
    name: &str,
    setup: Setup,
) -> (Simulation, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let note = simulation.save(folder.path().join(name)).unwrap();
    (setup.pattern(folder.path().join(name)).build().unwrap(), note)
}

fn live_cells(simulation: &mut Simulation) -> Vec<Point> {
    let grid = simulation.size().rect();
    simulation.reader().read(grid).unwrap().alive().collect()
}

#[test]
fn names_authors_and_comments_survive_and_losses_are_told() {
    let text =
        "#N Knäuel\n#O A. Nobody\n#C one\n#C   two\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!three";
    let mut first = on_cpu().pattern_text(text).build().unwrap();
    for name in ["a.rle", "a.cells", "a.lif", "a.mc.gz"] {
        let metadata =
            save_and_reopen(&mut first, name, on_cpu()).0.start().header.metadata.clone();
        assert_eq!(
            (metadata.name.as_deref(), metadata.author.as_deref()),
            (Some("Knäuel"), Some("A. Nobody"))
        );
        assert_eq!(metadata.comments, ["one", "  two", "three"]);
    }
    assert_eq!(save_and_reopen(&mut first, "a.rle", on_cpu()).1, None);
    assert!(save_and_reopen(&mut first, "a.cells", on_cpu()).1.unwrap().contains("the rule"));
    assert!(save_and_reopen(&mut first, "a.l106", on_cpu()).1.unwrap().contains("comments"));
}

/// The text with a few bytes removed or inserted, at up to three places.
fn mutated(text: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![select(&b"0123456789bo$!.*#ApxyzP-= ,\n\r"[..]), any::<u8>()];
    prop::collection::vec(
        (any::<prop::sample::Index>(), 0..3usize, prop::collection::vec(byte, 0..3)),
        1..4,
    )
    .prop_map(move |edits| {
        let mut bytes = text.as_bytes().to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..(at + removed).min(bytes.len()), inserted);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(testing::cases(60))]

    #[test]
    fn a_world_comes_back_through_every_format(
        (width, height) in (prop_oneof![1..200u32, 2040..2060u32], 1..150u32),
        edges in select(vec![Edges::Torus, Edges::Dead]),
        rule in testing::any_spelled_rule(),
        density in select(vec![0.0, 0.002, 0.4, 1.0]),
        generations in 0..4u64,
        seed: u64,
    ) {
        let size = Size::new(width, height).unwrap();
        let setup = on_cpu().size(size).edges(edges).rule(rule);
        let mut first = setup.clone().fill(Fill::Density(density)).seed(seed).build().unwrap();
        first.step(generations).unwrap();
        for name in ["a.rle", "a.mc", "a.RLE.gz"] {
            let (mut second, _) = save_and_reopen(&mut first, name, on_cpu());
            prop_assert_eq!((second.world(), second.generation()), (GridSpec::new(size, edges, rule).into(), generations));
            prop_assert_eq!(second.digest().unwrap(), first.digest().unwrap(), "{}", name);
        }
        for name in ["a.lif", "a.l106"] {
            prop_assert!(live_cells(&mut save_and_reopen(&mut first, name, setup.clone()).0) == live_cells(&mut first), "{}", name);
        }
        if !rule.births_on_zero() {
            let shape = |cells: Vec<Point>| live_apgcode(&cells);
            prop_assert_eq!(shape(live_cells(&mut save_and_reopen(&mut first, "a.cells", setup).0)), shape(live_cells(&mut first)));
        }
    }
}

proptest! {
    #![proptest_config(testing::cases(200))]

    #[test]
    fn a_printed_board_reads_back_as_the_same_cells(
        (width, height) in prop_oneof![9 => (1..9u32, 1..9u32), 3 => (1..200u32, 1..40u32), 1 => Just((2000, 900)), 1 => Just((1_500_000, 2))],
        count in prop_oneof![0..4u64, 0..60u64],
        seed: u64,
    ) {
        let setup = on_cpu().size(Size::new(width, height).unwrap());
        let count = count.min(u64::from(width * height));
        let (mut first, mut text) = (setup.clone().fill(Fill::Cells(count)).seed(seed).build().unwrap(), Vec::new());
        write_letters(first.reader(), &mut text).unwrap();
        prop_assert_eq!(live_cells(&mut setup.pattern_text(text).build().unwrap()), live_cells(&mut first));
    }
}

proptest! {
    #![proptest_config(testing::cases(3000))]

    #[test]
    fn a_damaged_file_is_refused_as_bad_input_or_read_soundly(bytes in select(&GLIDERS[..]).prop_flat_map(mutated)) {
        prop_assert!(round_trip(&bytes).err().is_none_or(|error| error.is_user_error()));
    }
}

fn built_in(name: &str, side: u32) -> Simulation {
    on_cpu().pattern(name).size(Size::new(side, side).unwrap()).edges(Edges::Dead).build().unwrap()
}

#[test]
fn apgcodes_are_those_of_catagolue() {
    for (name, code) in [
        ("block", "xs4_33"),
        ("beehive", "xs6_696"),
        ("eater", "xs7_178c"),
        ("blinker", "xp2_7"),
        ("glider", "xq4_153"),
        ("lwss", "xq4_6frc"),
        ("pentadecathlon", "xp15_4r4z4r4"),
        ("pulsar", "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"),
    ] {
        for source in [name, code] {
            let (read_back, _) = save_and_reopen(&mut built_in(source, 64), "a.apg", on_cpu());
            assert_eq!(read_back.start().header.metadata.clone().name.as_deref(), Some(code));
        }
    }
    let gaps = [0, 2, 5, 9, 14, 60].map(|x| Point { x, y: 0 });
    assert_eq!(live_apgcode(&gaps), "101w1x1y01yzy21");
    assert_eq!(cells("xs6_101w1x1y01yzy21"), gaps.map(|at| (at.x, 0, 1)));
}

/// The cells' part of an apgcode, which is the same wherever they lie.
fn live_apgcode(cells: &[Point]) -> String {
    apgcode::encode(&Vec::from_iter(cells.iter().map(|&at| (at, 1))), 2)
}
