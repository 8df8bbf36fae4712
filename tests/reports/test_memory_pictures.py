"""The bars of the regions, the map of the arena and the account of its bytes."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import kbench
from kbench import Op
from kbench.reports.arena_account import account
from kbench.reports.html.drawing import MOST_MARKS, Rect
from kbench.reports.html.memory import memory_sections
from kbench.result.arena_map import ArenaMap, Block
from kbench.target.placement import RegionUse
from support.reports import HOSTILE, made_up


def map_of(*blocks, size=256, operators=2, source="built", **fields):
    return ArenaMap(
        source=source, size=size, alignment=16, operators=operators, blocks=blocks, **fields
    )


ARENA = map_of(
    Block("tensor", 0, 20, 0, 1, 0, tensor=0, name="input"),
    Block("tensor", 64, 60, 0, 2, 0, tensor=3, name="hidden"),
    Block("scratch", 0, 40, 1, 2, 1, name=HOSTILE),
    Block("subgraph", 128, 32, 0, 2, 0, subgraph=1),
    Block("tensor", 128, 30, 0, 1, 0, subgraph=1, tensor=0),
    Block("state", 160, 90, 0, 2, 1, name="history"),
    numbers=(7, 9),
)
OPS = (
    Op(index=7, op="IF", cycles=5, live_bytes=80),
    Op(index=9, op="ADD", cycles=9, live_bytes=60),
)


def sections_of(**fields):
    result = made_up(OPS, memory=(RegionUse("ram", 400, {".arena": 300}),), **fields)
    return {section.key: section for section in memory_sections(result)}


def test_every_byte_has_a_line():
    section = sections_of(arena_map=ARENA, arena_bytes=256, arena_size=300)["arena-bytes"]
    assert "fullest, in #9" in section.caption
    assert {label: int(text.split()[0]) for label, text in section.facts} == {
        "Tensors": 60,
        "Scratch": 40,
        "State": 90,
        "Subgraphs": 32,
        "Alignment": 8 + 4 + 6,
        "Gaps": 16,
        "Total": 256,
        "Spare": 44,
    }


def test_bytes_that_an_offline_plan_gives_to_two_tensors_count_once():
    arena = map_of(Block("tensor", 0, 64, 0, 1), Block("tensor", 16, 20, 0, 1), size=64)
    assert account(arena).parts == {"tensor": 64}


def test_a_prediction_says_so_and_how_it_fared():
    arena = replace(ARENA, source="predicted")
    found = sections_of(arena_map=arena, arena_bytes=288)
    assert all("as predicted" in found[key].title for key in ("arena", "arena-bytes"))
    assert "288 bytes and not 256" in found["arena"].caption
    assert ("Measured", "288 bytes (+32)") in found["arena-bytes"].facts
    found = sections_of(
        arena_map=arena, arena_size=400, tflm_arena_bytes=320, tflm_arena_source="measured"
    )
    assert "TFLM needs 320" in dict(found["arena-bytes"].facts)["Spare"]
    assert "exactly what TFLM" in sections_of(arena_map=arena, arena_bytes=256)["arena"].caption


def test_regions_are_drawn_to_scale_and_an_empty_one_is_enlarged():
    regions = RegionUse("tcm", 100, {".text": 50, ".bss": 25}), RegionUse("ram", 999, {".log": 9})
    [section] = memory_sections(made_up(memory=regions))
    assert section.chart.y.labels == ["tcm", "ram", "↳ in use"]
    assert [(mark.x0, mark.x1) for mark in section.chart.marks[:2]] == [(0, 0.5), (0.5, 0.75)]
    assert [m.after for m in section.chart.marks if m.after] == ["25 free", "990 free", "9 used"]


def test_without_a_plan_only_the_live_tensors_are_drawn():
    [section] = memory_sections(made_up(OPS, arena_bytes=500))
    assert (section.key, section.title) == ("memory", "Arena use: live tensors")
    assert not list(memory_sections(made_up()))


def test_thousands_of_blocks_are_joined_and_none_is_lost():
    blocks = [Block("tensor", 64 * (n % 4), 1 + n % 64, n, n + 2, n) for n in range(4000)]
    section = sections_of(arena_map=map_of(*blocks, operators=4001))["arena"]
    hovers = [mark.hover for mark in section.chart.marks if isinstance(mark, Rect)]
    assert len(hovers) <= MOST_MARKS
    assert sum(int(text.split()[0]) if "small" in text else 1 for text in hovers) == 4000


def test_a_damaged_map_is_still_drawn():
    arena = map_of(Block("tensor", 2**60, 9, 5, 1, 99), size=0, operators=0, numbers=(3,))
    assert "arena" in sections_of(arena_map=arena)


def test_a_map_is_stored(tmp_path):
    made_up(arena_map=ARENA).save(tmp_path / "result.json")
    assert kbench.load(tmp_path / "result.json").arena_map == ARENA


@pytest.mark.slow
def test_choosing_a_block_chooses_its_layer(show):
    page = show(made_up(OPS, arena_map=ARENA))
    expect(page.locator("#memory .mark")).to_have_count(6)
    expect(page.locator("#memory .xtick")).to_have_text(["7", "9"])
    scratch = page.locator("#memory .mark").nth(2)
    scratch.hover()
    expect(page.locator("#memory .tip")).to_contain_text(HOSTILE)
    expect(page.locator("#memory .tip")).to_contain_text("40 bytes at offset 0")
    scratch.click()
    page.wait_for_url("**#op=9")
