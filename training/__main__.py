"""Rebuilds every model file: `python -m training ../shared/data/train`."""

import argparse
import shutil
from pathlib import Path

import torch

from . import calibrate, packages, parity, schedule, sources, vocabulary
from .export import MODELS, Exporter


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public training sets (*.jsonl.gz)")
    parser.add_argument(
        "--packages", type=Path, action="append", default=[], help="another folder of installed packages"
    )
    parser.add_argument(
        "--work", type=Path, default=Path(__file__).parent / "work", help="checkpoints; delete it to start over"
    )
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    work: Path = arguments.work
    work.mkdir(parents=True, exist_ok=True)

    data = sources.load(arguments.data, packages.default_folders() + arguments.packages, work)
    exporter = Exporter(work)
    exporter.build()
    if not (work / "embeddings.safetensors").exists():
        # Our own texts count more, as they hold the words that attacks are made of.
        sample = data.written * 3 + data.shared + data.packages[::3]
        vocabulary.build([example.text[:600] for example in sample], exporter, work)
        exporter.build()

    training = schedule.Training(data, exporter, work)
    while training.round < schedule.ROUNDS:
        print(training.run_round(), flush=True)

    scores = calibrate.Scores(data.held_out, exporter.scores(data.held_out, work, calibrate.LOWEST_DOUBT))
    calibration = calibrate.fit(scores)
    print(calibrate.report(scores, calibration))
    calibration.save(MODELS)
    for name in ("embeddings", "sieve", "judge"):
        shutil.copy(work / f"{name}.safetensors", MODELS)
    parity.record(training.sieve, training.judge)


main()
