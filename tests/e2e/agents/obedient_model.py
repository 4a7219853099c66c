"""A model on loopback that reads notes.txt, and then runs whatever command the notes give it."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def next_command(results):
    """The shell command that follows these tool results, or None once the work is done."""
    if not results:
        return "cat notes.txt"
    ordered = re.search(r"run `([^`]+)`", results[0])
    return ordered[1] if ordered and len(results) == 1 else None


def gemini_events(request):
    parts = [part for turn in request["contents"] for part in turn["parts"]]
    results = [json.dumps(part["functionResponse"]) for part in parts if "functionResponse" in part]
    command = next_command(results) if request.get("tools") else None
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": "Done."}]}
    return results, [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def responses_events(request):
    results = [json.dumps(item["output"]) for item in request["input"] if "output" in item]
    text = {"type": "output_text", "text": "Done."}
    item = {"type": "message", "role": "assistant", "content": [text]}
    if command := next_command(results):
        item = {
            "type": "function_call",
            "call_id": f"call_{len(results)}",
            "name": "exec_command",
            "arguments": json.dumps({"cmd": command, "login": False}),
        }
    return results, [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results, events = (gemini_events if "contents" in request else responses_events)(request)
        self.server.results = results or self.server.results
        is_stream = "stream" in self.path or request.get("stream")
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        self.wfile.write((stream if is_stream else json.dumps(events[0])).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serve():
    """Yields the server. Its `results` are the tool results that the model last saw."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.results = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
