"""gptme's log of injection attempts."""

import json
import logging
from datetime import datetime, timezone

from gptme.dirs import get_config_dir

logger = logging.getLogger(__name__)


def log(tool: str, kinds: str, *, is_high: bool, mode: str) -> None:
    """Append a line with gptme's keys. `pattern` has the kinds of finding, never the scanned text."""
    if not is_high and mode != "block":
        return
    line = {
        "timestamp": datetime.now(timezone.utc).isoformat(),
        "tool": tool,
        "pattern": kinds,
        "severity": "high" if is_high else "low",
        "mode": mode,
        "version": 1,
    }
    try:
        path = get_config_dir() / "injection-attempts.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
    except OSError as error:
        logger.warning("stanch could not write the audit log: %s", error)
