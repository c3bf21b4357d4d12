// npm install, then: node client.js [ENDPOINT]

import { decode } from "@msgpack/msgpack";
import { Subscriber } from "zeromq";

const socket = new Subscriber();
socket.subscribe("gesture/");
socket.connect(process.argv[2] ?? "tcp://127.0.0.1:7557");

for await (const [, payload] of socket) {
  const { body, gesture, confidence } = decode(payload);
  console.log(`body ${body} did ${gesture} (${Math.round(100 * confidence)}%)`);
}
