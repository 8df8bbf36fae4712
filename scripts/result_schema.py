"""Prints the JSON Schema of the result file.

python scripts/result_schema.py > docs/result.schema.json
"""

import dataclasses
import json

import msgspec

from kbench import Result
from kbench.result.setup import Setup

# A key that is not described here stops the script.
DESCRIPTIONS = {
    "Result": {
        "format_version": "A file from a newer version is refused.",
        "measure": "What was counted. It is the unit of every count in the file, but see "
        "program.log_measure.",
        "cycles": "One inference: the median of iterations, or else a log's total or sum of ops. "
        "From kbench sim, all that was counted of the program.",
        "program": "Only from kbench sim: the program, and the part of it that was counted.",
        "explanation": "Where a whole program's count went. Only from kbench sim --explain.",
        "iterations": "The count of each timed inference.",
        "ops": "The operators of one inference, in order. Summing them counts nothing twice.",
        "ops_are_types": "Each of ops is the sum for a type of operator, not one operator.",
        "outputs": "Whether the outputs agree with what checked_against names.",
        "outputs_reason": "Why outputs is not match.",
        "mismatch_index": "The first operator whose output differs.",
        "checked_against": "Google's interpreter, the reference kernels, or the user's file.",
        "tolerance": "The steps by which a quantised output was allowed to differ.",
        "deviation": "How far the outputs differ. Null where no element is known to.",
        "output_values": "The model's outputs after the last inference.",
        "arena_bytes": "The bytes of the tensor arena that were used.",
        "arena_size": "The bytes of the arena that the model ran in.",
        "arena_map": "Where each buffer lies in the arena, and when. A log has none.",
        "tflm_arena_bytes": "The least arena that TFLM sets up and runs this model in.",
        "tflm_arena_source": "Whether that was measured with a library, or predicted.",
        "stack_bytes": "The stack's high-water mark.",
        "setup_cycles": "The count of setting the model up.",
        "first_cycles": "The count of the first inference.",
        "warmup": "The number of inferences before the timed ones.",
        "clock_hz": "The clock that turns counts into time.",
        "timer_hz": "The rate of the board's timer, if the counts are its ticks.",
        "profiler_cost": "What profiling adds. It is not subtracted from any count.",
        "sections": "The bytes of each section of the image.",
        "memory": "What each memory region holds.",
        "model": "The model that was measured.",
        "input": "The data that it was given.",
        "target": "What the image was built for.",
        "isa": "The instruction set that it was compiled for.",
        "runner": "What executed the image.",
        "runtime": "What executed the model inside the image.",
        "kernels": "The set of kernels, or its stack with commas between.",
        "kernel_stack": "The members of that stack in order, where it has several.",
        "assignments": "For each operator that was offered to them, what ran and what declined.",
        "outside_fast_path": "The share of the operators' count on reference or TFLM's kernels.",
        "operator_weights": "Where each operator's weights lie, if --weights-in spread them.",
        "fast_operators": "How many operators ran on a faster set or the user's own kernels.",
        "fallbacks": "The operators that those kernels promise, and left to the reference.",
        "repacking": "The weights that kernels keep in a layout of their own.",
        "vector_share": "The measured share of vector instructions in the last timed inference.",
        "compiler": "The compiler and its version.",
        "flags": "The compiler's flags.",
        "timing": "The parameters of the timing model, for modelled cycles.",
        "tools": "The version of each tool.",
        "build_id": "Identifies the image.",
        "log": "The path of the raw log.",
        "doubts": "Those of the notes that say why a log's count may be wrong.",
        "may_be_cut": "The log stops inside an inference, or nothing proves its table whole.",
        "notes": "What a reader of the numbers should know.",
        "setup": "All that decides the numbers. Null for a log, and where it was not recorded.",
        "provenance": "When, where and for whom the result was made.",
        "budgets": "The options that held the run to a budget or to its kernels, met or not.",
        "shortfalls": "A sentence for each gate of its command that it did not meet.",
        "expectation": "Its counts over those of the result that --expect named.",
    },
    "Setup": {field.name: field.metadata["description"] for field in dataclasses.fields(Setup)},
    "Provenance": {
        "date": "In ISO 8601, at UTC.",
        "commit": "The git commit of the working folder.",
        "branch": "Its branch.",
        "commit_date": "When it was committed, in ISO 8601, at UTC.",
        "commit_subject": "The first line of its message.",
        "commit_parents": "The commits that it follows.",
        "commit_depth": "How many commits lead to it, itself included; null in a shallow clone.",
        "is_dirty": "Whether files that git tracks had uncommitted changes.",
        "labels": "What --label gave.",
        "settings": "The options that each kbench.toml or environment variable set.",
        "model_path": "Of a sweep's run: the model's file or bundled name, by which runs pair.",
    },
    "Expectation": {
        "source": "The expected result's file.",
        "measure": "What that result counted.",
        "is_per_instruction": "Whether it counted the instructions that this run executed.",
        "ratio": "Of the totals.",
        "operator_ratios": "Of each of ops.",
    },
    "Deviation": {
        "elements": "How many elements differ.",
        "compared": "How many were compared, in the outputs that differ.",
        "steps": "The largest difference, in steps of quantisation.",
    },
    "OutputValue": {
        "name": "The tensor's name.",
        "dtype": "Its type.",
        "shape": "Its dimensions.",
        "crc32": "The CRC-32 of all its bytes.",
        "values": "Its elements, if there are at most 1,024. One that is not finite is null.",
    },
    "Fallback": {
        "subgraph": "The operator's subgraph.",
        "index": "Its position there.",
        "op": "Its type.",
        "reason": "Why the faster kernel declined it.",
    },
    "ArenaMap": {
        "source": "Whether the image was built with this plan, or it is a prediction of TFLM's.",
        "size": "The bytes that the plan takes.",
        "alignment": "Each block is padded to a multiple of this many bytes.",
        "operators": "How many operators the main graph has.",
        "numbers": "With --only, the number in the whole model of each of those operators.",
        "blocks": "Each is [kind, offset, bytes, start, end, operator, subgraph, tensor, name]. "
        "The main graph's operator at position N runs from time N to N + 1.",
    },
    "Repacking": {
        "packed": "The bytes of the repacked weights, with their biases and plans.",
        "replaced": "The bytes of the model's own that the image then does without.",
        "unread": "Inside TFLM, the bytes of the model's own that stay but are no longer read.",
    },
    "Decline": {
        "kernels": "The set or folder that did not take the operator.",
        "reason": "Why.",
        "is_promised": "Whether that fails --require-kernels for this set or folder.",
    },
    "Assignment": {
        "subgraph": "The operator's subgraph.",
        "index": "Its position there.",
        "op": "Its type.",
        "kernels": "The set or folder that ran it, or else reference, tflm or registered.",
        "kernel": "The same, but for a folder the file in it.",
        "declines": "Those that were offered it first.",
    },
    "OperatorWeights": {
        "subgraph": "The operator's subgraph.",
        "index": "Its position there.",
        "op": "Its type.",
        "regions": "The bytes of its weights in each region.",
    },
    "FloorBasis": {
        "macs": "The multiply-accumulates that must be done, so none on padding.",
        "bytes": "The bytes that must be read or written.",
        "macs_per_cycle": "The core's ceiling for their types; 0 if there are no MACs.",
        "bytes_per_cycle": "The ceiling for those bytes, where they lie.",
    },
    "Op": {
        "kernel": "reference, a set, the user's file, tflm or registered; or TFLM's function.",
        "function": "The function that did the work, where the kernel is tflm or registered.",
        "declined": "Why a faster kernel did not take it.",
        "declines": "The same, from each member of the stack in turn.",
        "weights_in": "The bytes of its weights in each region, if --weights-in spread them.",
        "counters": "The count of each further counter that the target lists, by its name.",
        "entries": "For a region that a kernel marked: how often it was entered.",
        "index": "Its position in its subgraph.",
        "op": "Its type, as TFLM tags it: CONV_2D.",
        "cycles": "Its count, with that of its children: the median of any samples, rounded down.",
        "samples": "Its count in each of several profiled inferences.",
        "macs": "Its multiply-accumulates, with those of its children. Absent where not known.",
        "name": "Its layer, as the model's author named it. Absent if no name is known.",
        "live_bytes": "The bytes of the main graph's tensors that are alive during it.",
        "floor_cycles": "The least that the core's multipliers and memory allow any kernel, with "
        "those of its children. Only with a timing model.",
        "floor_bound": "Which of the two sets that floor. Absent for a caller, or a floor of 0.",
        "floor_basis": "What that floor was worked out from.",
        "inputs": "The tensors that it reads.",
        "outputs": "The tensors that it writes.",
        "explanation": "Where its count went. Only with --explain.",
        "children": "The operators of the subgraphs that it called.",
    },
    "Explanation": {
        "cycles": "The operator's count; of several samples, the lower median.",
        "instructions": "The instructions that it executed.",
        "busy": "The cycles in which an instruction dispatched. Absent without a timing model.",
        "stalls": "The other cycles, by cause: load_store, dependency, branch, divide, fetch, "
        "vector, load_store_busy, divider_busy, float_busy, vector_busy; on Kelvin, "
        "instruction_miss, data_miss, simd_result, simd_queue, engine. With busy they add up to "
        "cycles.",
        "mix": "The instructions, by kind: alu, multiply, divide, load, store, branch, jump, "
        "float, vector, system.",
        "events": "What Kelvin counts: data_accesses, data_misses, instruction_fills, "
        "instruction_misses, convolution_steps, depthwise_steps.",
        "custom": "The use of each custom instruction and device, by its model's name.",
        "traffic": "What loads and stores moved, by memory region.",
        "stacks": "Every call stack, the costliest first. They add up to cycles.",
        "lines": "The ten costliest source lines.",
        "call_graph": "Its functions as they were linked, for --format callgrind.",
        "loops": "The costliest loop, and up to three more that have at least 5% of the count.",
        "cycles_without_line": "The count in code that has no source line.",
    },
    "CallGraph": {
        "places": "The function, file, line and count of each line. They add up to cycles.",
        "calls": "The caller, callee, number of calls and their count with all that they called. "
        "An outermost function's caller is null.",
    },
    "Program": {
        "name": "Its file's name.",
        "sha256": "The hash of its file.",
        "start": "What --from named.",
        "until": "What --until named.",
        "stop": "Why it stopped. After a timeout the counts are only part of the whole.",
        "pc": "The address at which it stopped.",
        "function": "The function in which it stopped.",
        "instructions": "The instructions that were counted.",
        "status": "What it reported through tohost.",
        "words": "What each --print gave.",
        "log_cycles": "One inference, by the profile that it printed.",
        "log_measure": "The unit of log_cycles and of ops: measure, or else its own ticks.",
    },
    "CustomUse": {
        "calls": "An instruction's executions, or the loads and stores of a device's registers.",
        "cycles": "The latency of those calls, as the model gave it.",
        "work_cycles": "The work that they began, during which the core could run on.",
    },
    "Traffic": {"read": "In bytes.", "written": "In bytes."},
    "Stack": {
        "functions": "The outermost first.",
        "cycles": "The count in the last function's own code.",
        "inlined": "The positions in functions, from 0, of those that the compiler inlined.",
    },
    "Loop": {
        "function": "The function that holds it.",
        "cycles": "Its count, without the loops inside it and the functions that it calls.",
        "passes": "How often its start was reached. Absent for code in no loop of its function.",
        "instructions": "Those that ran, by address; of a long loop, the costliest 200.",
        "omitted": "How many more ran.",
        "source": "The text of each FILE:LINE that could be read.",
    },
    "Instruction": {
        "address": "Where it lies.",
        "text": "Its disassembly.",
        "executions": "How often it ran.",
        "cycles": "Its stalls, and the cycles in which it was the first to dispatch.",
        "stalls": "The idle cycles before it, by cause.",
        "file": "The path of its source file.",
        "line": "Its line, or the nearest if the compiler gave it none.",
        "spill": "Whether it stores a register in the stack frame, or reloads one.",
    },
    "Line": {
        "file": "Its path, as the compiler was given it.",
        "line": "Its number, from 1.",
        "cycles": "The count of its instructions, with their waits.",
    },
    "TensorInfo": {
        "name": "Its name in the model.",
        "dtype": "The type of its elements.",
        "shape": "Its dimensions.",
        "constant": "Whether the model holds its data.",
    },
    "ProfilerCost": {
        "per_operator": "The count that timing one operator adds to the inference.",
        "inside_operator": "The part of that which is inside the operator's own count.",
    },
    "RegionUse": {
        "name": "Its name in the target file.",
        "size": "Its size in bytes.",
        "sections": "The bytes of each section in it.",
    },
    "ModelInfo": {
        "name": "Its bundled name, or its file's.",
        "sha256": "The hash of its file, without the subgraphs that were left out.",
        "description": "What a bundled model is.",
        "signature": "The entry point that was measured, if the model names it.",
    },
    "InputInfo": {
        "source": "A file's name, or the seed of random data.",
        "sha256": "The hash of the data.",
        "frames": "How many frames the inferences took in turn.",
    },
}


ROWS = ("Place", "Call", "Block")  # arrays, which CallGraph and ArenaMap describe
# These have pages of their own, so that a new key of theirs changes nothing here.
OPAQUE = {
    "Target": "The keys of a target file.",
    "Options": "The options of kbench build.",
    "RunOptions": "The further options of kbench run.",
}


def main() -> None:
    schema = msgspec.json.schema(Result)
    definitions = schema["$defs"]
    schema["$defs"] = {name: each for name, each in definitions.items() if name in DESCRIPTIONS}
    for name, definition in schema["$defs"].items():
        for key, entry in definition["properties"].items():
            entry["description"] = DESCRIPTIONS[name][key]
    schema["$defs"] |= {name: definitions[name] for name in ROWS}
    schema["$defs"] |= {n: {"type": "object", "description": text} for n, text in OPAQUE.items()}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "kbench result"}
    print(json.dumps(head | schema, indent=2))


if __name__ == "__main__":
    main()
