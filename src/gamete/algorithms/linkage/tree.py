"""Learning a linkage tree (Thierens, 2010): genes that vary together are grouped first."""

from typing import NamedTuple

import numpy as np

from gamete.algorithms.linkage.genome import Gene
from gamete.algorithms.linkage.pyramid import MEMBERS, count_bits
from gamete.core.random import Stream, below, uniform
from gamete.core.ranking import sort_rows
from gamete.jit.arrays import Array, Floats, Ints, Words
from gamete.jit.kernels import inline, routine

_SAME = 1e-6
_CLOSED = 2**63 - 1
_STRIP = 16  # Distances in a cache line.
#: With very many alleles a tree is learned from fewer members, so that no step is long.
_MOST_WORK = 2**28


class TreeScratch(NamedTuple):
    """Scratch space. Nothing in it outlasts the making of one tree."""

    distances: Array
    terms: Floats  # k·log(k) for each count k.
    numbers: Floats
    lists: Ints
    firsts: Words  # For each 64 members, who has each gene's first allele.


def new_scratch(genes: int) -> TreeScratch:
    counts = np.arange(MEMBERS + 1.0)
    terms = counts * np.log(np.maximum(counts, 1))
    # With rows of an odd length, a column does not crowd into one set of the processor's cache.
    distances = np.empty((genes, genes + 17 | 1), np.float32)
    lists, firsts = np.zeros((12, 2 * genes), np.int64), np.zeros((MEMBERS // 64, genes), np.uint64)
    return TreeScratch(distances, terms, np.zeros(2 * genes), lists, firsts)


@inline
def _both(holders: Words, a: int, b: int, words: int) -> int:
    count = 0
    for word in range(words):
        count += count_bits(holders[a, word] & holders[b, word])
    return count


@inline
def _joint_terms(holders: Words, a: Gene, b: Gene, words: int, terms: Floats) -> float:
    total = 0.0
    for one in range(a.first, a.first + a.count):
        for other in range(b.first, b.first + b.count):
            total += terms[_both(holders, one, other, words)]
    return total


@inline
def _count_firsts(scratch: TreeScratch, gene: int, words: int, both: Ints) -> None:
    """Count who has the first allele of this gene, and of each gene up to it."""
    for other in range(len(both)):
        both[other] = 0
    for word in range(words):
        own, others = scratch.firsts[word, gene], scratch.firsts[word]
        for other in range(len(both)):
            both[other] += count_bits(own & others[other])


@routine
def measure(holders: Words, members: int, genome: Array, scratch: TreeScratch) -> None:
    """The distance of each two genes: 2 - (H(a) + H(b)) / H(a, b), with H the entropy."""
    distances, terms, size = scratch.distances, scratch.terms, len(genome)
    entropy, joint, firsts = scratch.numbers[:size], scratch.numbers[size:], scratch.lists[0]
    members = min(members, MEMBERS, 64 * max(1, _MOST_WORK // len(holders) ** 2))
    words, whole, is_binary = (members + 63) // 64, terms[members], True
    for a in range(size):
        one, both = genome[a], scratch.lists[1, : a + 1]
        for word in range(words):
            scratch.firsts[word, a] = holders[one.first, word]
        _count_firsts(scratch, a, words, both)
        own, is_binary = both[a], is_binary and one.count == 2
        firsts[a] = own
        for b in range(a + 1):  # For two bits, one count gives the other three.
            neither = members - own - firsts[b] + both[b]
            rest = whole - terms[np.uint64(both[b])] - terms[np.uint64(own - both[b])]
            joint[b] = rest - terms[np.uint64(firsts[b] - both[b])] - terms[np.uint64(neither)]
        for b in range(0 if is_binary else a + 1):
            if one.count != 2 or genome[b].count != 2:
                joint[b] = whole - _joint_terms(holders, one, genome[b], words, terms)
        entropy[a] = alone = joint[a]
        for b in range(a + 1):
            distances[a, b] = 2 - (alone + entropy[b]) / joint[b] if joint[b] > _SAME else 0.0
        if (a + 1) % _STRIP == 0 or a + 1 == size:  # Mirror some rows at once, a line at a time.
            for b in range(a):
                for row in range(max(a - a % _STRIP, b + 1), a + 1):
                    distances[np.uint64(b), np.uint64(row)] = distances[
                        np.uint64(row), np.uint64(b)
                    ]


@inline
def _nearest(distances: Array, ranks: Ints, previous: int) -> int:
    """The rank of the nearest cluster, the lowest of equals; or -1 if `previous` is as near.

    That the chain's previous link wins a tie keeps the chain from looping.
    """
    least = _CLOSED
    for other in range(len(ranks)):  # A minimum of integers vectorises.
        key = _sortable(distances[other]) << 32 | ranks[other]
        least = min(least, _CLOSED if ranks[other] == _CLOSED else key)
    is_nearer = previous < 0 or least >> 32 < _sortable(distances[previous])
    return least & 0xFFFF_FFFF if is_nearer else -1


@inline
def _sortable(distance: np.float32) -> int:
    bits = int(np.int64(np.float32(distance).view(np.int32)))
    return bits ^ (bits >> 32 & 0x7FFF_FFFF)  # Rounding can take a distance just below 0.


@inline
def _catch_up(distances: Array, gene: int, merged: Ints, merged_at: Ints, seen: Ints) -> None:
    """Give a row its distances to the clusters that have grown since it last caught up.

    Writing a column at every merge would cost far more, since each entry is in another cache line.
    """
    for merge in range(seen[gene], len(merged)):
        grown = np.uint64(merged[merge])
        if merged_at[grown] == merge:
            distances[gene, grown] = distances[grown, gene]
    seen[gene] = len(merged)


@routine
def cluster(scratch: TreeScratch, stream: Stream, tree: Array) -> int:
    """Fill a tree by average linkage, with a nearest-neighbour chain, and count its groups.

    A cluster goes by the name of its first gene. Groups are listed smallest first, without the
    root, or the parts of a cluster whose genes always vary together.
    """
    distances, lists, size = scratch.distances, scratch.lists, len(scratch.distances)
    shuffled, chain, after, last, sizes = lists[0], lists[1], lists[2], lists[3], lists[4]
    heads, lengths, ranks, order = lists[5], lists[6], lists[7, :size], lists[8]
    merged, merged_at, seen = lists[9], lists[10], lists[11]
    for gene in range(size):
        other = below(stream, gene, gene + 1)  # A random order settles ties.
        shuffled[gene] = shuffled[other]
        shuffled[other], last[gene], sizes[gene], seen[gene] = gene, gene, 1, 0
    for rank in range(size):
        ranks[shuffled[rank]] = rank
    merges, links, groups, lowest, a = 0, 0, 0, 0, 0
    while merges < size - 1:
        if not links:
            while ranks[shuffled[lowest]] == _CLOSED:
                lowest += 1
            chain[0], links = shuffled[lowest], 1
        a, b = chain[links - 1], chain[links - 2] if links > 1 else -1
        _catch_up(distances, a, merged[:merges], merged_at, seen)
        own, ranks[a] = ranks[a], _CLOSED
        nearest, ranks[a] = _nearest(distances[a], ranks, b), own
        if nearest >= 0:
            chain[links], links = shuffled[nearest], links + 1
            continue
        _catch_up(distances, b, merged[:merges], merged_at, seen)
        for head in (a, b):
            if distances[a, b] > _SAME:
                heads[groups], lengths[groups], order[groups] = head, sizes[head], groups
                scratch.numbers[groups] = sizes[head] + uniform(stream, size + groups)
                groups += 1
        share, kept, gone = sizes[b] / (sizes[a] + sizes[b]), distances[a], distances[b]
        for other in range(size):
            kept[other] += share * (gone[other] - kept[other])
        after[last[a]], last[a], sizes[a] = b, last[b], sizes[a] + sizes[b]
        merged[merges], merged_at[a], merged_at[b], ranks[b] = a, merges, -1, _CLOSED
        merges, links = merges + 1, links - 2
        seen[a] = merges
    gene, places = a, ranks
    for place in range(size):
        tree[0, place], places[gene] = gene, place
        gene = after[gene]
    sort_rows(scratch.numbers, order[:groups])
    for place in range(groups):
        tree[1, place], tree[2, place] = places[heads[order[place]]], lengths[order[place]]
    return groups
