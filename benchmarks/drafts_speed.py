"""Time `translate` with a system that edits drafts, beside its bare model.

Each side is a whole process, with the same threads and beam, and the cache of drafts is empty.
Bare CTranslate2 runs the system's stored model, and `transformers` the original that it came from.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.systems.system import open_system
from moses_ext.translating.drafts.neural.drafter import BATCH_SENTENCES, BEAM
from moses_ext.translating.drafts.neural.stored import read_prompt

# Each gets a model, the text, the prompt, the threads, the beam and the size of a batch.
CTRANSLATE2 = """
import sys, ctranslate2, sentencepiece
model, text, prompt, threads, beam, size = *sys.argv[1:4], *map(int, sys.argv[4:])
pieces = sentencepiece.SentencePieceProcessor(f"{model}/source.spm")
lines = [[*pieces.encode(prompt + line, out_type=str), "</s>"] for line in open(text)]
engine = ctranslate2.Translator(model, compute_type="int8", inter_threads=threads, intra_threads=1)
for result in engine.translate_batch(lines, beam_size=beam, max_batch_size=size):
    print("".join(result.hypotheses[0]).replace("▁", " ").strip())
"""
TRANSFORMERS = """
import sys, torch, transformers
name, text, prompt, threads, beam, size = *sys.argv[1:4], *map(int, sys.argv[4:])
torch.set_num_threads(threads)
tokeniser = transformers.AutoTokenizer.from_pretrained(name)
model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
lines = sorted((prompt + line.strip() for line in open(text)), key=len)
for first in range(0, len(lines), size):
    batch = tokeniser(lines[first : first + size], return_tensors="pt", padding=True)
    found = model.generate(**batch, num_beams=beam, max_length=2 * batch.input_ids.shape[1] + 20)
    print(*tokeniser.batch_decode(found, skip_special_tokens=True), sep="\\n")
"""


def seconds(command: list[object]) -> tuple[float, float]:
    """Return the time of a command by the clock, and its CPU time."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, before = time.monotonic(), cpu()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.monotonic() - started, cpu() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", help="a system that was adapted with --draft-model")
    parser.add_argument("original", help="the name or folder that --draft-model was given")
    parser.add_argument("text", help="raw text with one sentence on each line")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    editing = open_system(args.system).editing
    if editing is None or editing.model is None:
        parser.error("the system has no draft model")
    with tempfile.TemporaryDirectory() as folder:
        text, ours = Path(folder, "text"), Path(sys.executable).with_name("moses-ext")
        write_lines(text, read_lines(args.text))
        os.environ["MOSES_EXT_CACHE"] = folder
        shared = [text, read_prompt(editing.model).text, args.threads, BEAM, BATCH_SENTENCES]
        sides = {
            "translate": [
                ours,
                "translate",
                "--system",
                args.system,
                "--threads",
                args.threads,
                text,
            ],
            "bare CTranslate2": [sys.executable, "-c", CTRANSLATE2, editing.model, *shared],
            "transformers": [sys.executable, "-c", TRANSFORMERS, args.original, *shared],
        }
        costs = {name: seconds(command) for name, command in sides.items()}
    print("| | seconds | CPU seconds | `translate` takes, by the clock | in CPU time |")
    print("|---|---|---|---|---|")
    for name, (clock, cpu) in costs.items():
        ratios = f"{costs['translate'][0] / clock:.2f}× | {costs['translate'][1] / cpu:.2f}×"
        print(f"| {name} | {clock:.1f} | {cpu:.1f} | {ratios} |")


if __name__ == "__main__":
    main()
