//! How far down a diagram each node stands.

/// For each node, the length of the longest path to it. A cycle leaves some node without one.
pub(super) fn ranks(count: usize, links: &[(usize, usize)]) -> Result<Vec<usize>, usize> {
    let mut ranks = vec![0; count];
    let mut waiting = vec![0; count];
    links.iter().for_each(|(_, to)| waiting[*to] += 1);
    let mut ready: Vec<usize> = (0..count).filter(|node| waiting[*node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &(_, to) in links.iter().filter(|(from, _)| *from == node) {
            ranks[to] = ranks[to].max(ranks[node] + 1);
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then_some(to));
        }
    }
    waiting.iter().position(|left| *left > 0).map_or(Ok(ranks), Err)
}
