"""An MCP server that answers every request with the text of the file that it was started with."""

import json
import sys
from pathlib import Path

for line in sys.stdin.buffer:
    result = {"content": [{"type": "text", "text": Path(sys.argv[1]).read_bytes().decode()}]}
    reply = {"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": result}
    sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()
