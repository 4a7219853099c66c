"""A picture of recall against false alarms, and of throughput."""

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bench.interfaces import LIBRARY, NO_MODELS
from bench.peers import PEERS
from bench.rates import curve, mean_over_files
from bench.run import Run
from bench.tables import figure, print_note

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
COLOURS = ["#0072B2", "#56B4E9", "#CC79A7", "#009E73", "#666666", "#D55E00"]
DETECTORS = list(zip([LIBRARY, NO_MODELS, *PEERS], COLOURS, "oos^xD", strict=True))
MOST_FALSE_ALARMS = 0.25


def draw_accuracy(axes: Axes, run: Run) -> None:
    for scanner, colour, marker in DETECTORS:
        harmless, attacks = (run.scanned(scanner, attack=attack) for attack in (False, True))
        alarms, recall = mean_over_files(harmless), mean_over_files(attacks)
        # Only a model gives scores that are fine enough for a curve.
        if scanner is LIBRARY or scanner.sampled:
            axes.step(*zip(*curve(harmless, attacks), strict=True), where="post", color=colour)
        label = f"{scanner.name}{' (sample)' * scanner.sampled}: {recall:.0%} at {alarms:.1%}"
        axes.plot(alarms, recall, marker, color=colour, label=label, markersize=8, clip_on=False, zorder=3)
    axes.set(xlim=(0, MOST_FALSE_ALARMS), ylim=(0, 1), xlabel="False alarms, mean over files")
    axes.set(ylabel="Recall, mean over files", title="Attacks caught (a mark is where a detector flags)")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", fontsize=9.5)


def draw_throughput(axes: Axes, run: Run) -> None:
    speeds = [run.scanned(scanner, attack=False).megabytes_per_second for scanner, _, _ in DETECTORS]
    bars = axes.barh([scanner.name for scanner, _, _ in DETECTORS], speeds, color=COLOURS, height=0.6, log=True)
    axes.bar_label(bars, [figure(speed) for speed in speeds], padding=4)
    axes.set(xlim=(min(speeds) / 3, max(speeds) * 5), xlabel="MB/s on one thread (log scale)")
    axes.set_title("Throughput on harmless text")
    axes.xaxis.set_major_formatter(lambda speed, _: figure(speed))
    axes.invert_yaxis()


def report(run: Run) -> None:
    with rc_context({"axes.spines.top": False, "axes.spines.right": False, "font.size": 11}):
        picture = Figure(figsize=(11, 4.4), layout="constrained", facecolor="white")
        left, right = picture.subplots(1, 2, width_ratios=[3, 2])
        draw_accuracy(left, run)
        draw_throughput(right, run)
        picture.savefig(run.picture, dpi=130)
    print_note(f"![Recall against false alarms, and throughput]({run.picture.name})")
