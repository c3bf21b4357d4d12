// Connects a page to `gestured bridge websocket`, and keeps it connected. The page's ?port= names another port.

const SILENCE_MS = 3000; // the daemon sends its status every second

// Calls onEvent with each message of the topics, and with each status.
// Calls onTrouble with a sentence when events can no longer come, and with "" when they can again.
function listen(topics, onEvent, onTrouble) {
  const port = Number(new URLSearchParams(location.search).get("port") ?? 7558);
  let said, silence;

  function report(trouble) {
    if (trouble !== said) onTrouble((said = trouble));
  }

  function expectMore() {
    clearTimeout(silence);
    silence = setTimeout(report, SILENCE_MS, "No daemon answers. Start one with: gestured run");
  }

  function connect() {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/?topics=${[...topics, "status"]}`);
    socket.onopen = expectMore;
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      expectMore();
      if (event.type === "status") {
        const troubles = { running: "", waiting: `Waiting: ${event.detail}`, stopped: "The daemon has stopped." };
        report(troubles[event.state]);
      }
      onEvent(event);
    };
    socket.onclose = () => {
      clearTimeout(silence);
      report("No connection. Start the bridge with: gestured bridge websocket");
      setTimeout(connect, 1000);
    };
  }

  connect();
}
