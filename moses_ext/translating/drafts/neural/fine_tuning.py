"""Fine-tuning trains a model further on the domain's pairs, on the processor and in minutes.

Back-translated pairs carry a tag (Caswell et al. 2019), so the model does not take their source for
real text. That works only beside pairs without the tag, which may be the model's own drafts. The
result is offered as it is, and part of the way back to the original (Wortsman et al. 2022).
"""

import math
import random
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import torch

from moses_base.progress import Progress
from moses_ext.translating.drafts.engine import TrainingText
from moses_ext.translating.drafts.neural.original import Original

_SHARES = (0.65, 1.0)  # Of the way from the original's weights to the trained ones.
_TAG = "paraphrase: "
_REAL_PASSES = 5
_RELATED_SHARE, _REHEARSED_SHARE = 0.6, 0.25
# Work is the target pieces that are seen, times the model's size. One round takes about 20 CPU
# minutes. A processor that has bfloat16 is nearly three times as quick, and gets two rounds.
_WORK_OF_A_ROUND = 275_000 * 60e6
_BACK_TRANSLATED_TIME = 0.85  # The last steps belong to real sources.
_LEAST_PAIRS = 50
_BATCH_PIECES, _MOST_PIECES = 700, 160
_BATCHES_IN_A_GROUP = 3
# A step is this share of the size of its weights, as in Adafactor (Shazeer and Stern 2018). The
# layers of one T5 model differ fiftyfold in size, and Marian's are smaller than most of those.
_LEARNING_RATE, _SMALLEST_SIZE = 2e-3, 0.01
_WARM_STEPS = 15
_MASKS = 1024
_THREADS = 2  # Another number would add up in another order, and give another model.
_IGNORED = -100


class _Example(NamedTuple):
    source: list[int]
    target: list[int]


def _examples(
    pairs: Sequence[tuple[str, str]], original: Original, tokeniser: Any, tag: str
) -> list[_Example]:
    subwords, ids = original.subwords(), tokeniser.convert_tokens_to_ids
    examples = []
    for source, target in pairs:
        pieces = [piece for word in subwords.target_words(target) for piece in word]
        example = _Example(ids(subwords.source(source, tag)), ids([*pieces, "</s>"]))
        if max(map(len, example)) <= _MOST_PIECES:
            examples.append(example)
    return examples


def _cut(examples: Iterable[_Example], pieces: int) -> Iterator[list[_Example]]:
    """Yield runs of examples, each with at least so many target pieces, and then the rest."""
    run: list[_Example] = []
    size = 0
    for example in examples:
        run.append(example)
        size += len(example.target)
        if size >= pieces:
            yield run
            run, size = [], 0
    if run:
        yield run


def _batches(examples: Sequence[_Example], chance: random.Random) -> Iterator[list[_Example]]:
    """Yield batches whose targets have about equal lengths, and whose sources have too."""
    by_target = sorted(examples, key=lambda each: len(each.target) + 4 * chance.random())
    for group in _cut(by_target, _BATCHES_IN_A_GROUP * _BATCH_PIECES):
        group.sort(key=lambda each: len(each.source))
        pieces = sum(len(example.target) for example in group)
        yield from _cut(group, math.ceil(pieces / max(1, pieces // _BATCH_PIECES)))


def _plan(
    real: Sequence[_Example],
    related: Sequence[_Example],
    rehearsed: Sequence[_Example],
    back_translated: Sequence[_Example],
    budget: float,
    made_passes: int,
    seed: int,
) -> list[list[_Example]]:
    """Return batches of at most `budget` target pieces in all. The real pairs have priority."""
    chance = random.Random(seed)
    real_passes = budget // max(1, sum(len(example.target) for example in real))
    # Each kind has its passes, the share that it may take of what is left, and the time to end.
    kinds = (
        (real, int(min(_REAL_PASSES, real_passes or 1)), 1.0, 1.0),
        (related, 1, _RELATED_SHARE, 1.0),
        (rehearsed, made_passes, _REHEARSED_SHARE, 1.0),
        (back_translated, made_passes, 1.0, _BACK_TRANSLATED_TIME),
    )
    # Each pass is spread over its part of the time.
    timed: list[tuple[float, list[_Example]]] = []
    for examples, passes, share, end in kinds:
        sizes = [0, *accumulate(len(example.target) for example in examples)]
        count = bisect_right(sizes, share * budget / passes) - 1
        budget -= passes * sizes[count]
        for number in range(passes):
            found = _batches(examples[:count], chance)
            timed += [(end * (number + chance.random()) / passes, batch) for batch in found]
    return [batch for _, batch in sorted(timed, key=lambda entry: entry[0])]


def _padded(rows: Sequence[list[int]], filler: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])


@contextmanager
def _only_writing(model: Any, pieces: torch.Tensor) -> Iterator[None]:
    """Let the model score only these pieces, which saves a third of the time."""
    whole, bias = model.lm_head, getattr(model, "final_logits_bias", None)
    model.lm_head = torch.nn.Linear(whole.in_features, len(pieces), bias=False)
    model.lm_head.weight = torch.nn.Parameter(whole.weight[pieces].detach(), requires_grad=False)
    model.final_logits_bias = None if bias is None else bias[:, pieces]
    yield
    model.lm_head, model.final_logits_bias = whole, bias


class _QuickDropout:
    """Each vector gets one of many masks. Drawing new masks would take a third of all the time."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._masks: dict[int, torch.Tensor] = {}

    def __call__(self, vectors: torch.Tensor) -> torch.Tensor:
        width = vectors.shape[-1]
        if width not in self._masks:
            is_kept = torch.rand(_MASKS, width) >= self._share
            self._masks[width] = (is_kept / (1 - self._share)).to(vectors.dtype)
        chosen = torch.randint(_MASKS, vectors.shape[:-1])
        return vectors * torch.nn.functional.embedding(chosen, self._masks[width])


def _step_size(weights: torch.Tensor) -> float:
    size = float(weights.detach().square().mean().sqrt())
    return _LEARNING_RATE * max(size, _SMALLEST_SIZE)


def _train(model: Any, plan: Sequence[Sequence[_Example]], has_bfloat16: bool) -> None:
    for layer in model.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.forward = _QuickDropout(layer.p)
    model.train()
    for layer in (model.get_input_embeddings(), model.lm_head):
        layer.requires_grad_(False)
    pieces = torch.tensor(sorted({n for batch in plan for each in batch for n in each.target}))
    weights = [each for each in model.parameters() if each.requires_grad]
    groups = [{"params": [each], "lr": _step_size(each)} for each in weights]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_STEPS, 1 - step / len(plan))
    )
    pad = model.config.pad_token_id
    with _only_writing(model, pieces), Progress("Fine-tuning", "batches", len(plan)) as progress:
        for batch in plan:
            sources = _padded([each.source for each in batch], pad)
            targets = _padded([each.target for each in batch], _IGNORED)
            inputs = {"input_ids": sources, "attention_mask": sources != pad, "use_cache": False}
            inputs["decoder_input_ids"] = model.prepare_decoder_input_ids_from_labels(targets)
            is_real = targets != _IGNORED
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
                logits = model(**inputs).logits[is_real]
            wanted = torch.searchsorted(pieces, targets[is_real])
            torch.nn.functional.cross_entropy(logits.float(), wanted).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            progress.advance()
    model.eval()


def fine_tune(original: Original, text: TrainingText, folder: Path) -> list[Path]:
    """Store the fine-tuned models in subfolders, and return those."""
    if len(text.real) + len(text.related) + len(text.back_translated) < _LEAST_PAIRS:
        return []
    torch.set_num_threads(_THREADS)
    torch.manual_seed(text.seed)
    model, tokeniser = original.load()
    before = {name: weights.clone() for name, weights in model.state_dict().items()}
    real, related, rehearsed = (
        _examples(pairs, original, tokeniser, "")
        for pairs in (text.real, text.related, text.rehearsed)
    )
    back_translated = _examples(text.back_translated, original, tokeniser, _TAG)
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    rounds = 2 if has_bfloat16 else 1
    budget = rounds * _WORK_OF_A_ROUND / model.num_parameters()
    plan = _plan(real, related, rehearsed, back_translated, budget, rounds, text.seed)
    if not plan:
        return []
    _train(model, plan, has_bfloat16)
    after = {name: weights.clone() for name, weights in model.state_dict().items()}
    folders = []
    for share in _SHARES:
        model.load_state_dict(
            {name: torch.lerp(before[name], after[name], share) for name in after}
        )
        folders.append(folder / f"fine-tuned-{share:g}")
        original.store(model, tokeniser, folders[-1])
    return folders
