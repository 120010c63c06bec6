//! Files of which a careless reader would take only a part, and not say so.

use super::*;

#[test]
fn dblife_s_counts_and_blank_rows_place_every_cell() {
    let text = "! A test\n5k10h@!\n.O\n\n23.O15.3O\n! More\nO2.\n70O\n";
    let row_2 = [23, 39, 40, 41].map(|x| (x, 2, 1));
    let row_4 = Vec::from_iter((0..70).map(|x| (x, 4, 1)));
    assert_eq!(cells(text), [&[(1, 0, 1)][..], &row_2, &[(0, 3, 1)], &row_4].concat());
    // A count is read however far down it first comes.
    assert_eq!(cells(format!("{}4O\n", ".O\n".repeat(500_000))).len(), 500_004);
    // With a `!` after them, the same characters are RLE.
    assert_eq!(cells("2O\n.A!"), [(0, 0, 15), (1, 0, 15), (3, 0, 1)]);
}

#[test]
fn a_list_of_apgcodes_opens_as_its_first_with_a_note() {
    let notes = |text: &str| open(text).unwrap().notes().concat();
    let as_catagolue_lists = "\"apgcode\",\"occurrences\"\n\"xq4_456\",\"9\"\n\"xs4_33\",\"7\"\n";
    for list in ["xq4_456\nxs4_33\n", "xq4_456 9\nxs4_33 7\n", "xq4_456,xs4_33", as_catagolue_lists]
    {
        assert_eq!(cells(list), GLIDER, "{list}");
        assert!(notes(list).contains("only the first"), "{list}");
    }
    assert_eq!(notes("xq4_456\nA glider.\n"), "");
}

#[test]
fn a_macrocell_file_that_has_lost_its_last_lines_is_refused_with_a_way_to_open_it() {
    let whole = ["[M2]", ".*$..*$***$", "4 1 0 0 0", "**$**$", "4 0 0 0 3", "5 2 0 0 4"];
    assert_eq!(cells(whole.join("\n")).len(), 9);
    for lines in [4, 5] {
        let cut = whole[..lines].join("\n") + "\n";
        for file in [cut.clone().into_bytes(), gzipped(cut.as_bytes())] {
            let refusal = open(file).unwrap_err().to_string();
            assert!(refusal.contains("cut short"), "{refusal}");
            let advised_line = refusal.split('\'').nth(1).unwrap();
            assert_eq!(cells(format!("{cut}{advised_line}")).len(), GLIDER.len());
        }
    }
}

#[test]
fn a_macrocell_file_may_have_unused_nodes_that_are_smaller_than_its_root() {
    assert_eq!(cells("[M2]\n*$\n**$\n4 1 0 0 0\n4 2 0 0 0\n5 4 0 0 0\n").len(), 2);
}

#[test]
fn a_gzipped_rle_that_was_cut_before_it_was_packed_is_refused() {
    let refusal = open(gzipped(b"x = 3, y = 3\nbo$2bo")).unwrap_err().to_string();
    assert!(refusal.contains("cut short") && refusal.contains("end it with '!'"), "{refusal}");
}

/// A grey picture of a glider, with these samples for its dead and live cells.
fn glider_picture(depth: png::BitDepth, dead: &[u8], alive: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 3);
    encoder.set_depth(depth);
    let sample = |at: i64| if GLIDER.contains(&(at % 3, at / 3, 1)) { alive } else { dead };
    let samples = Vec::from_iter((0..9).flat_map(sample).copied());
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    file
}

#[test]
fn a_picture_s_colours_may_differ_in_their_lowest_bit() {
    use png::BitDepth::{Eight, Sixteen};
    assert_eq!(cells(glider_picture(Sixteen, &[0, 0], &[0, 1])), GLIDER);
    assert_eq!(cells(glider_picture(Eight, &[0], &[1])), GLIDER);
    // In any other picture with a mixed border, the lighter colour is dead.
    assert_eq!(cells(glider_picture(Sixteen, &[3, 9], &[3, 8])), GLIDER);
    assert_eq!(cells(glider_picture(Sixteen, &[255, 255], &[0, 0])), GLIDER);
}
