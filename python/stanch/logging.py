"""JSON logs for the loggers under `stanch`. Scanned text is never logged."""

import json
import logging
import sys
import time

__all__ = ["JSONFormatter", "setup_logging"]


class JSONFormatter(logging.Formatter):
    """Writes a record as one JSON object."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created)),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def setup_logging(level: int = logging.INFO) -> None:
    """Replace the handlers of the `stanch` logger with one that writes JSON Lines to standard output."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(JSONFormatter())
    logger = logging.getLogger("stanch")
    logger.handlers = [handler]
    logger.setLevel(level)
