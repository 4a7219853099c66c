"""Scan a Parquet corpus with Ray Data, and write it out with a verdict on each row.

    pip install "ray[data]"
    python examples/ray_scan_parquet.py corpus/ scanned/ --workers 2

It starts a local Ray, unless RAY_ADDRESS names a cluster. There, every node needs stanch, and both
paths must be on shared storage. Rule files travel inside the pickled firewall.
"""

import argparse
import os

import pyarrow as pa
import ray

from stanch import Firewall, Source


class Scanner:
    """One worker. It unpickles the firewall once, then scans batch after batch."""

    def __init__(self, firewall: Firewall, column: str, source: str) -> None:
        self.firewall = firewall
        self.column = column
        self.source = source

    def __call__(self, batch: pa.Table) -> pa.Table:
        texts = [text or "" for text in batch[self.column].to_pylist()]
        # Ray gives each worker one core.
        results = self.firewall.scan_batch(texts, self.source, threads=1)
        rule_ids = [[finding.rule_id for finding in result.findings] for result in results]
        verdicts = {
            "decision": pa.array([result.decision.value for result in results], pa.string()),
            "risk_score": pa.array([result.risk_score for result in results], pa.float64()),
            "rule_ids": pa.array(rule_ids, pa.list_(pa.string())),
            "safe_text": pa.array([result.text.safe for result in results], pa.large_string()),
        }
        for name, values in verdicts.items():
            batch = batch.append_column(name, values)
        return batch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="a Parquet file, or a folder of them")
    parser.add_argument("output", help="a folder that does not exist yet")
    parser.add_argument("--column", default="text")
    parser.add_argument("--source", default="retrieved_document", choices=[source.value for source in Source])
    parser.add_argument("--workers", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--batch-size", type=int, default=2000, help="rows for each task and output file")
    parser.add_argument("--config", help="a stanch.toml")
    args = parser.parse_args()
    firewall = Firewall.from_config(args.config)

    if not os.environ.get("RAY_ADDRESS"):
        # The workers keep their slots, so reading and writing need their own.
        ray.init(address="local", num_cpus=args.workers + 2, include_dashboard=False)
    # Ray reads small files as one block, which would leave all workers but one idle.
    corpus = ray.data.read_parquet(args.corpus).repartition(target_num_rows_per_block=args.batch_size)
    corpus.map_batches(
        Scanner,
        fn_constructor_args=(firewall, args.column, args.source),
        compute=ray.data.ActorPoolStrategy(size=args.workers),
        num_cpus=1,
        batch_size=args.batch_size,
        batch_format="pyarrow",
    ).write_parquet(args.output, mode=ray.data.SaveMode.ERROR)


if __name__ == "__main__":
    main()
