"""A scripted Chat Completions server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockModel(ThreadingHTTPServer):
    """Answers with each item of `script` in turn: a text, or a tool's name and arguments. Then with "Done."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = []
        self.requests = []
        self.is_aside = lambda request: False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def last_read(self):
        """Everything in the latest request's messages, as one text."""
        return json.dumps(self.requests[-1]["messages"])

    def answer(self, request):
        if self.is_aside(request):
            return {"role": "assistant", "content": "An aside"}
        self.requests.append(request)
        step = self.script.pop(0) if self.script else "Done."
        if isinstance(step, str):
            return {"role": "assistant", "content": step}
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        call = {"id": f"call_{len(self.requests)}", "type": "function", "function": function}
        return {"role": "assistant", "content": None, "tool_calls": [call]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = self.server.answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {"id": f"reply_{len(self.server.requests)}", "object": "chat.completion", "created": 0, "model": "mock"}
        body = json.dumps(reply | {"choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
