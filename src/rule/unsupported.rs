//! Recognises the spellings of rule families that teralife does not run, so that an error can name them.

use super::ending::RuleEnding;
use super::parse;

/// A bare list of this many numbers or more is taken for one of MCell's rule tables.
const LEAST_IN_AN_MCELL_TABLE: usize = 12;

/// The family of a text that spells no supported rule, as a noun with its article.
pub fn family(text: &str) -> Option<&'static str> {
    let base = RuleEnding::split_off(text).map_or(text, |(base, _)| base);
    let text: String = base.to_ascii_lowercase().split_whitespace().collect();
    if text.contains('|') {
        return Some("an alternating rule");
    }
    by_prefix(&text).or_else(|| by_suffix(&text))
}

/// The families that are a word and a list of numbers.
fn by_prefix(text: &str) -> Option<&'static str> {
    let has_list_after =
        |prefix| text.strip_prefix(prefix).is_some_and(|rest| is_list_of_numbers(rest, 2));
    let labels = without_digits(text);
    if has_list_after("m") || has_list_after("ms,d") {
        Some("a Margolus rule")
    } else if has_list_after("2pca4,") {
        Some("a partitioned (PCA) rule")
    } else if text.starts_with("3d") && text.contains('/') {
        Some("a three-dimensional rule")
    } else if labels.starts_with("r/t/c/n") {
        Some("one of MCell's cyclic rules")
    } else if labels.replace('-', "").starts_with("nw,nn,ne,") {
        Some("one of MCell's Weighted Life rules")
    } else if is_list_of_numbers(text, LEAST_IN_AN_MCELL_TABLE) {
        Some("one of MCell's rule tables")
    } else {
        None
    }
}

/// The families that add something to counts of birth and survival.
fn by_suffix(text: &str) -> Option<&'static str> {
    if parse::looks_like_a_name(text) {
        return None;
    }
    if without_digits(text).replace(['/', '_'], "") == "bsfkl" {
        return Some("a BSFKL rule");
    }
    // Triangles have up to 12 neighbours, and the counts past 9 are x, y and z.
    let is_counts =
        |text: &str| text.chars().all(|c| c.is_ascii_digit() || "bsgcxyz/_".contains(c));
    let has_counts_before = |suffix| text.strip_suffix(suffix).is_some_and(is_counts);
    if ["l", "le", "lv", "li", "lo"].into_iter().any(has_counts_before) {
        return Some("a rule for a triangular grid");
    }
    let has_rule_before = |suffix| text.strip_suffix(suffix).is_some_and(is_rule);
    if has_counts_before("ht") {
        Some("a rule for the tripod neighbourhood in short notation")
    } else if has_rule_before("d") || has_rule_before("dp") {
        Some("a deficient rule")
    } else if has_rule_before("fc") || has_rule_before("fe") || text.ends_with("v2") {
        Some("an isotropic rule of range 2")
    } else if is_extended_generations(text) {
        Some("an extended Generations rule")
    } else {
        None
    }
}

/// Whether a text is a rule and then lengths of time, as in `b3s23d1-2` or `23/3/0-1-2`.
fn is_extended_generations(text: &str) -> bool {
    let Some((rule, lengths)) = text.rsplit_once(['d', '/']) else { return false };
    let is_marked = text.contains('d') || lengths.contains('-');
    is_marked && lengths.split('-').all(is_number) && is_rule(rule)
}

fn is_rule(text: &str) -> bool {
    parse::spelled(text.trim_end_matches('/')).is_ok()
}

/// Whether a text is a list of at least so many numbers.
fn is_list_of_numbers(text: &str, least: usize) -> bool {
    let mut numbers = text.split([',', ';', '_']);
    numbers.clone().count() >= least && numbers.all(is_number)
}

fn is_number(text: &str) -> bool {
    text.parse::<u32>().is_ok()
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

#[cfg(test)]
mod tests {
    use crate::rule::Rule;

    #[test]
    fn a_rule_of_another_family_is_refused_by_that_family_s_name() {
        let sixteen = "0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15";
        for (text, family) in [
            ("B45/S34L", "triangular"),
            ("B4X/S34YZL", "triangular"),
            ("b2s12le", "triangular"),
            ("B4/S34LV", "triangular"),
            ("34/45/5L", "triangular"),
            ("B45/S34LHistory", "triangular"),
            ("R2,C2,S2,B3,NL", "triangular"),
            ("B3/S23|B36/S125", "alternating"),
            ("Life|Seeds", "alternating"),
            ("R2,C2,S2,B3|R2,C2,S3,B4", "alternating"),
            (&format!("M{sixteen}"), "Margolus"),
            (&format!("MS,D{}", sixteen.replace(',', ";")), "Margolus"),
            (&format!("2PCA4,{sixteen}"), "PCA"),
            ("3D5..7/6", "three-dimensional"),
            ("R1/T3/C3/NM", "cyclic"),
            ("NW1,NN2,NE1,WW2,ME0,EE2,SW1,SS2,SE1,HI0,RS2,RB3", "Weighted Life"),
            (&format!("1,0,1,{sixteen}"), "MCell's rule tables"),
            ("b3s23f1k4l012", "BSFKL"),
            ("B3/S23/F1/K4/L012", "BSFKL"),
            ("B2/S1HT", "tripod"),
            ("b2s3-id", "deficient"),
            ("B2/S/DP", "deficient"),
            ("b3s23d0-1-2", "extended Generations"),
            ("23/3/1-2-1", "extended Generations"),
            ("b3s23fc", "range 2"),
            ("B2/S3V2", "range 2"),
        ] {
            let refusal = text.parse::<Rule>().unwrap_err().to_string();
            assert!(refusal.contains(family), "{refusal}");
        }
    }

    #[test]
    fn a_typo_or_a_table_s_name_is_of_no_family() {
        for text in ["Coal", "Bubble", "B3-foil", "Wind", "Loopv2", "3D-maze", "B39/S23", "1,2,3"] {
            assert_eq!(super::family(text), None, "{text}");
        }
    }
}
