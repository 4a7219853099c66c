"""The Ray example, on a local Ray with two workers."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from samples import HARMLESS, INJECTED_PAGE

from stanch import Firewall

EXAMPLE = Path(__file__).parents[2] / "examples/ray_scan_parquet.py"


def test_two_workers_give_the_verdicts_of_one_process(home, tmp_path, marker_rules):
    texts = [HARMLESS, INJECTED_PAGE, "Grüße 🙂 quartzworst", "", None] * 20
    (tmp_path / "in").mkdir()
    for start in range(0, len(texts), 25):
        part = pa.table({"id": range(start, start + 25), "text": texts[start : start + 25]})
        pq.write_table(part, tmp_path / f"in/{start}.parquet")
    config = tmp_path / "stanch.toml"
    config.write_text(f"rule_files = [{marker_rules!r}]")
    # Without this file Ray asks the clouds' metadata addresses where it runs, even with usage stats off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")

    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory() as scratch:
        loopback_only = {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_TMPDIR": scratch,
        }
        command = [sys.executable, EXAMPLE, tmp_path / "in", tmp_path / "out", "--workers", "2", "--config", config]
        subprocess.run([*command, "--batch-size", "10"], env=os.environ | loopback_only, check=True, timeout=400)

    assert len(list((tmp_path / "out").iterdir())) > 2
    rows = pq.read_table(tmp_path / "out").sort_by("id").to_pylist()
    expected = Firewall.from_config(config).scan_batch([text or "" for text in texts], "retrieved_document")
    assert [row["text"] for row in rows] == texts
    assert [(row["decision"], row["risk_score"], row["rule_ids"]) for row in rows] == [
        (result.decision, result.risk_score, [finding.rule_id for finding in result.findings]) for result in expected
    ]
    assert [row["safe_text"] or "" for row in rows] == [result.text.safe for result in expected]
    assert "quartzworst" in rows[2]["rule_ids"]
