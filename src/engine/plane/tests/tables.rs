//! HashLife on small leaves, against bgolly's RuleLoader.

use super::*;
use crate::engine::tests::families::scattered;

#[test]
fn random_tables_agree_with_bgolly_under_a_tiny_budget_and_interruptions() {
    let mut with_cells_left = 0;
    for seed in 0..16 {
        let rule = testing::table_rule(seed);
        let cells = scattered(Rect::centred(40, 30), rule, seed);
        let expected = future_by_bgolly(&cells, rule, "RuleLoader", 70);
        for budget in [0, AMPLE] {
            let mut engine = engine_with(&cells, rule, AlgorithmChoice::Hashlife, budget);
            step_with_interruptions(&mut engine, 70, &mut fastrand::Rng::with_seed(seed));
            assert!(placeless_cells(&mut engine) == expected, "seed {seed}, budget {budget}");
        }
        with_cells_left += usize::from(expected.is_some());
    }
    assert!(with_cells_left > 10);
}
