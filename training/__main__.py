"""Rebuilds every model file: `python -m training ../shared/data/train`."""

import argparse
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor

from . import calibrate, draws, packages, parity, schedule, sources, vocabulary
from .encoder import STUDENT, TEACHER
from .export import MODELS, Exporter
from .pool import Pool, columns, pool_of


def prepare(data: sources.Sources, exporter: Exporter, work: Path, teacher: bool) -> None:
    """Everything that needs Cargo or the network."""
    exporter.build()
    # Our own texts count more, as they hold the words that attacks are made of.
    sample = data.written * 3 + data.shared + data.packages[::4]
    pieces = vocabulary.build([example.text[:600] for example in sample], exporter)
    exporter.build()
    for encoder in (STUDENT, TEACHER) if teacher else (STUDENT,):
        save_file(encoder.weights(pieces), work / f"{encoder.name}.safetensors")


def train(data: sources.Sources, exporter: Exporter, work: Path, plan: schedule.Plan, device: torch.device) -> None:
    pools = draws.start(data.mixture(), exporter, device)
    held_out = pool_of(columns(data.held_out, exporter.tokens(data.held_out), set()), device)
    labels = calibrate.Labels([data.held_out[index] for index in held_out.example.tolist()])

    def report(model: str, score: Callable[[Pool], Tensor]) -> None:
        peaks = held_out.peaks(score(held_out)).cpu().numpy().astype(np.float64)
        recalls = (f"{labels.recall(peaks, budget):.1%} at {budget:.1%}" for budget in (0.005, 0.012, 0.05))
        print(f"{model}, held-out recall at mean false alarms:", ", ".join(recalls), flush=True)

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high")
    # That backend compiles a kernel for every new shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    trainer = schedule.Trainer(plan, pools, work, device)
    trainer.run(report)
    trainer.judge.save(work)
    trainer.sieve.save(work)
    parity.record(trainer.sieve, trainer.judge, work / "parity.jsonl")


def install(data: sources.Sources, exporter: Exporter, work: Path) -> None:
    scores = calibrate.Scores(data.held_out, exporter.scores(data.held_out, work, calibrate.LOWEST_DOUBT))
    calibration = calibrate.fit(scores)
    print(calibrate.report(scores, calibration))
    calibration.save(MODELS)
    for name in ("embeddings", "sieve", "judge"):
        shutil.copyfile(work / f"{name}.safetensors", MODELS / f"{name}.safetensors")
    shutil.copyfile(work / "parity.jsonl", MODELS.parent / "tests/parity.jsonl")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public training sets (*.jsonl.gz)")
    parser.add_argument("--packages", type=Path, action="append", default=[], help="another folder of packages to read")
    parser.add_argument("--work", type=Path, default=Path(__file__).parent / "work", help="where stages keep files")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda" if torch.cuda.device_count() else "cpu")
    parser.add_argument("--minutes", type=float, help="how long to train; 9 on a GPU and 120 without by default")
    parser.add_argument("--stage", choices=["prepare", "train", "install"], help="run this stage alone")
    arguments = parser.parse_args()
    work: Path = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    plan = schedule.WITH_GPU if arguments.device == "cuda" else schedule.WITHOUT_GPU
    plan = replace(plan, minutes=arguments.minutes or plan.minutes)

    data = sources.load(arguments.data, packages.default_folders() + arguments.packages, work)
    exporter = Exporter(work)
    if arguments.stage in (None, "prepare"):
        prepare(data, exporter, work, teacher=plan.teacher_share > 0)
    if arguments.stage in (None, "train"):
        train(data, exporter, work, plan, torch.device(arguments.device))
    if arguments.stage in (None, "install"):
        install(data, exporter, work)


if __name__ == "__main__":
    main()
