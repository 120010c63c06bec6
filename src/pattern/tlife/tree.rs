//! The plane's cells in a `.tlife` file: each distinct node once, after its quarters.
//!
//! A node is its level, and then a leaf's layers or the numbers of a branch's quarters. A chunk has
//! whole nodes, after a head with its count of words and its payload's length. An empty chunk marks
//! the end, and the last node is the root.

use std::io::{self, Read, Write};

use super::checksum::{Checksummed, damaged};
use super::compression::{pack, unpack};
use super::states::check_states;
use crate::Result;
use crate::grid::quadtree::{Folded, Id, LEAF_LEVEL, LeafLayer, MAX_LEVEL, Quadtree, Root};
use crate::pattern::allowance::Allowance;
use crate::pattern::source::Source;
use crate::rule::Rule;

/// A chunk is ended once it has this many words, so none has twice as many.
const CHUNK_WORDS: usize = 1 << 18;

pub fn write(tree: &Quadtree, out: &mut Checksummed<impl Write>) -> io::Result<()> {
    let mut words: Vec<u32> = Vec::new();
    // Nodes are numbered from 1 as they are written, and 0 is the empty node.
    let mut count = 0;
    // A fold cannot stop early, so the first failure is kept until it ends.
    let mut outcome = Ok(());
    tree.fold(0, |node| {
        match node {
            Folded::Leaf(layers) => {
                words.extend([LEAF_LEVEL].iter().chain(bytemuck::cast_slice(layers)))
            }
            Folded::Branch(level, quarters) => words.extend([level].into_iter().chain(quarters)),
        }
        if words.len() >= CHUNK_WORDS {
            let chunk = std::mem::take(&mut words);
            if outcome.is_ok() {
                outcome = write_chunk(&chunk, out);
            }
        }
        count += 1;
        count
    });
    outcome?;
    if !words.is_empty() {
        write_chunk(&words, out)?;
    }
    write_chunk(&[], out)
}

fn write_chunk(words: &[u32], out: &mut Checksummed<impl Write>) -> io::Result<()> {
    let payload = pack(bytemuck::cast_slice(words))?.unwrap_or_default();
    out.write_with_checksum(&[
        bytemuck::bytes_of(&[words.len() as u32, payload.len() as u32]),
        &payload,
    ])
}

/// A tree's chunks alone, for a file that has several trees.
pub fn pack_tree(tree: &Quadtree) -> io::Result<Vec<u8>> {
    let mut out = Checksummed::new(Vec::new());
    write(tree, &mut out)?;
    Ok(out.stream)
}

/// Reads what [`pack_tree`] has made of a tree with so many layers.
pub fn unpack_tree(bytes: &[u8], layers: usize) -> Result<Quadtree> {
    read_nodes(&mut Checksummed::new(bytes), layers, Allowance::new(None), |_| Ok(()))
}

pub fn read(file: &mut Checksummed<impl Read>, rule: Rule, source: &Source) -> Result<Quadtree> {
    read_nodes(file, rule.layers(), source.allowance(), |layers| {
        (0..layers[0].len()).try_for_each(|word| check_states(rule, |layer| layers[layer][word]))
    })
}

fn read_nodes(
    file: &mut Checksummed<impl Read>,
    layers: usize,
    mut allowance: Allowance,
    check_leaf: impl Fn(&[LeafLayer]) -> Result<()>,
) -> Result<Quadtree> {
    let mut tree = Quadtree::new(layers);
    // The nodes so far, by their numbers in the file.
    let mut nodes = vec![Root::EMPTY];
    loop {
        let [count, length] = file.numbers()?;
        let payload = file.bytes(length as usize)?;
        file.verify_checksum()?;
        if count == 0 {
            break;
        }
        let words = unpack_words(&payload, count as usize)
            .ok_or_else(|| damaged("a block does not hold its nodes"))?;
        let mut rest = &words[..];
        while let Some(&level) = rest.split_off_first() {
            let node = match level {
                LEAF_LEVEL => {
                    let leaf = read_leaf(&mut rest, layers)?;
                    check_leaf(&leaf)?;
                    tree.store.add_leaf(&leaf)
                }
                _ => read_branch(&mut rest, &mut tree, level, &nodes)?,
            };
            nodes.push(Root { node, level });
        }
        allowance.check(tree.store.bytes() + size_of_val(&nodes[..]) as u64)?;
    }
    match nodes[nodes.len() - 1] {
        root if root.level > LEAF_LEVEL => tree.set_root(root),
        _ => return Err(damaged("its last node is no root")),
    }
    Ok(tree)
}

/// `None` if the payload does not hold so many words, or if no chunk has so many.
fn unpack_words(payload: &[u8], count: usize) -> Option<Vec<u32>> {
    if count > 2 * CHUNK_WORDS {
        return None;
    }
    let mut words = vec![0; count];
    unpack(payload, bytemuck::cast_slice_mut(&mut words)).then_some(words)
}

fn take<'a>(words: &mut &'a [u32], count: usize) -> Result<&'a [u32]> {
    words.split_off(..count).ok_or_else(|| damaged("a node is cut short"))
}

fn read_leaf(words: &mut &[u32], layers: usize) -> Result<Vec<LeafLayer>> {
    let mut leaf = vec![LeafLayer::default(); layers];
    let own: &mut [u32] = bytemuck::cast_slice_mut(&mut leaf);
    own.copy_from_slice(take(words, own.len())?);
    Ok(leaf)
}

fn read_branch(words: &mut &[u32], tree: &mut Quadtree, level: u32, nodes: &[Root]) -> Result<Id> {
    let mut quarters = [Id::EMPTY; 4];
    let is_in_range = (LEAF_LEVEL..=MAX_LEVEL).contains(&level);
    for (quarter, &number) in quarters.iter_mut().zip(take(words, 4)?) {
        *quarter = match nodes.get(number as usize) {
            Some(part) if is_in_range && (number == 0 || part.level + 1 == level) => part.node,
            _ => return Err(damaged("a node is out of place")),
        };
    }
    Ok(tree.store.add_branch(quarters))
}
