//! `POST /identify`: says what a visitor's board is, or what it becomes.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;

use super::http_error::HttpResult;
use super::secret::Secret;
use super::site::Site;
use super::visit::{Saving, Visit, blocking};
use crate::analysis::identify_in_words;

pub async fn identify(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult<String> {
    // The work cannot be stopped, so it keeps its turn even if its visitor leaves.
    let turn = site.identifying.clone().lock_owned().await;
    let copy = |visit: Visit| {
        let rule_hold = visit.board.world().rule.hold();
        Ok((visit.board.sparse_pattern()?, rule_hold))
    };
    let (pattern, rule_hold) = site.visit(visitor, None, Saving::Soon, copy).await?;
    blocking(move || {
        let _kept_until_the_end = (turn, rule_hold);
        Ok(identify_in_words(&pattern)?)
    })
    .await
}
