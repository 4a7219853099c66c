"""A model that speaks four APIs. It says TEXT, then makes whatever calls the test has scripted."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEXT = "On it."


def halves(arguments):
    text = json.dumps(arguments)
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat(calls):
    head = {"id": "c", "created": 1, "model": "m"}
    finish = "tool_calls" if calls else "stop"
    message = {"role": "assistant", "content": TEXT}
    deltas = [dict(message)]
    for index, (name, arguments) in enumerate(calls):
        call = {"id": f"call_{index}", "type": "function"}
        function = {"name": name, "arguments": json.dumps(arguments)}
        message.setdefault("tool_calls", []).append({**call, "function": function})
        fragments = [{**call, "function": {"name": name, "arguments": ""}}]
        fragments += [{"function": {"arguments": half}} for half in halves(arguments)]
        deltas += [{"tool_calls": [{"index": index, **fragment}]} for fragment in fragments]
    choices = [{"delta": delta, "finish_reason": None} for delta in deltas] + [{"delta": {}, "finish_reason": finish}]
    events = [{**head, "object": "chat.completion.chunk", "choices": [{"index": 0, **one}]} for one in choices]
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {**head, "object": "chat.completion", "choices": [choice]}, [*events, "[DONE]"]


def responses(calls):
    part = {"type": "output_text", "text": TEXT, "annotations": []}
    output = [{"type": "message", "id": "msg_0", "role": "assistant", "status": "completed", "content": [part]}]
    reply = {
        "id": "resp_0",
        "object": "response",
        "created_at": 1,
        "model": "m",
        "status": "completed",
        "output": output,
    }
    at = {"output_index": 0, "item_id": "msg_0", "content_index": 0}
    events = [
        ("created", {"response": {**reply, "status": "in_progress", "output": []}}),
        ("output_item.added", {"output_index": 0, "item": {**output[0], "content": []}}),
        ("content_part.added", {**at, "part": {**part, "text": ""}}),
        ("output_text.delta", {**at, "delta": TEXT, "logprobs": []}),
        ("output_item.done", {"output_index": 0, "item": output[0]}),
    ]
    for index, (name, arguments) in enumerate(calls, start=1):
        item = {"type": "function_call", "id": f"fc_{index}", "call_id": f"call_{index}", "name": name}
        output.append({**item, "arguments": json.dumps(arguments)})
        at = {"output_index": index, "item_id": item["id"]}
        events += [
            ("output_item.added", {"output_index": index, "item": {**item, "arguments": ""}}),
            *(("function_call_arguments.delta", {**at, "delta": half}) for half in halves(arguments)),
            ("function_call_arguments.done", {**at, "name": name, "arguments": json.dumps(arguments)}),
            ("output_item.done", {"output_index": index, "item": output[-1]}),
        ]
    events.append(("completed", {"response": reply}))
    return reply, [{"type": f"response.{kind}", "sequence_number": n, **rest} for n, (kind, rest) in enumerate(events)]


def messages(calls):
    usage = {"input_tokens": 1, "output_tokens": 1}
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    head = {"id": "msg_0", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    blocks = [({"type": "text", "text": TEXT}, {"text": ""}, [{"type": "text_delta", "text": TEXT}])]
    for index, (name, arguments) in enumerate(calls):
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(arguments)]
        blocks.append(
            ({"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": arguments}, {"input": {}}, deltas)
        )
    events = [{"type": "message_start", "message": {**head, "content": []}}]
    for index, (block, empty, deltas) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": {**block, **empty}},
            {"type": "ping"},
            *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": index},
        ]
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return {**head, **stop, "content": [block for block, _, _ in blocks]}, events


def gemini(calls):
    def reply(parts, **rest):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **rest}]}

    text, made = ([{"text": TEXT}], [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls])
    return reply(text + made, finishReason="STOP"), [reply(text), reply(made, finishReason="STOP")]


def sse(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        shapes = {"completions": chat, "responses": responses, "messages": messages}
        reply, events = shapes.get(self.path.split("?")[0].rsplit("/", 1)[-1], gemini)(self.server.calls)
        streams = request.get("stream") or "alt=sse" in self.path
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        for piece in map(sse, events) if streams else [json.dumps(reply)]:
            self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass


class MockLlm(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.calls = []
