import itertools
import random

from kbench.runtimes.packing import Buffer, pack


def test_buffers_alive_together_never_overlap():
    generator = random.Random(0)
    for _ in range(200):
        buffers = []
        for owner in range(generator.randint(1, 20)):
            first = generator.randrange(10)
            buffers.append(
                Buffer(owner, generator.randint(1, 99), first, first + generator.randrange(4))
            )
        offsets, size = pack(buffers)
        assert all(
            offsets[b.owner] % 16 == 0 and offsets[b.owner] + b.nbytes <= size for b in buffers
        )
        for a, b in itertools.permutations(buffers, 2):
            if a.first <= b.first <= a.last:
                low, high = sorted((a, b), key=lambda buffer: offsets[buffer.owner])
                assert offsets[low.owner] + low.nbytes <= offsets[high.owner]


def test_a_chain_needs_two_buffers():
    assert pack([Buffer(index, 64, index, index + 1) for index in range(50)])[1] == 128
