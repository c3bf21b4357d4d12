"""A client that follows docs/protocol.md and imports nothing of gestured: pip install pyzmq msgpack"""

import sys

import msgpack
import zmq

SILENCE_MS = 3000  # the daemon sends its status every second


def messages(endpoint):
    """Yields each message as a dict, and reports what has been missed."""
    socket = zmq.Context().socket(zmq.SUB)
    for prefix in ("gesture/", "pose/", "status/"):
        socket.subscribe(prefix)
    socket.connect(endpoint)
    latest = {}  # the run and seq of each topic's last message
    while True:
        if not socket.poll(SILENCE_MS):
            print("no daemon answers", file=sys.stderr)
            continue
        topic, payload = socket.recv_multipart()
        message = msgpack.unpackb(payload)
        if message["v"] != 1:
            sys.exit(f"this client does not know version {message['v']} of the protocol")
        run, seq = latest.get(topic, (None, 0))
        if run == message["run"] and message["seq"] > seq + 1:
            print(f"missed {message['seq'] - seq - 1} of {topic.decode()}", file=sys.stderr)
        latest[topic] = message["run"], message["seq"]
        yield message


for message in messages(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:7557"):
    match message:
        case {"type": "gesture", "player": player, "gesture": gesture, "confidence": confidence}:
            print(f"player {player} did {gesture} ({confidence:.0%})", flush=True)
        case {"type": "pose", "player": player, "pose": pose, "state": state}:
            print(f"player {player} {state} {pose}", flush=True)
        case {"type": "status", "state": "stopped", "detail": detail}:
            print(f"the daemon has stopped: {detail}", flush=True)
