const PAGES = [
  { Mercury: "Its year lasts 88 days.", Venus: "It is the hottest planet.", Earth: "You are here." },
  { Mars: "It has two small moons.", Jupiter: "It is the largest planet.", Saturn: "Its rings are mostly ice." },
  { Uranus: "It lies on its side.", Neptune: "Its year lasts 165 of ours.", Pluto: "It is a dwarf planet." },
];
const TURNS = new Map([["swipe_left", 1], ["swipe_right", -1]]); // as when leafing through a book

// A push brings the hand forward by PUSH_RISE of its reach, to at least PUSH_DEPTH, within PUSH_SECONDS.
const PUSH_RISE = 0.18, PUSH_DEPTH = 0.75, PUSH_SECONDS = 0.8, TREMOR = 0.03;
// A swipe does that too. But before a push the hand aims, and during one it goes straight. These are arm lengths.
const AIM_SECONDS = 0.2, AIM_RADIUS = 0.08, PUSH_DRIFT = 0.25;

const [banner, tiles, fact, cursor] = ["h1", "main", "#fact", "#cursor"].map((id) => document.querySelector(id));
let visitor = null; // the number of the player who has the kiosk
let page = 0;
let side; // of the hand that points
let recent = []; // what that hand has done lately, the newest first

function showPage(number) {
  page = number;
  recent = [];
  fact.textContent = "";
  tiles.replaceChildren(
    ...Object.entries(PAGES[page]).map(([name, text]) => {
      const tile = Object.assign(document.createElement("button"), { textContent: name });
      tile.onclick = () => {
        for (const each of tiles.children) each.ariaPressed = each === tile;
        fact.textContent = text;
      };
      return tile;
    }),
  );
  if (visitor !== null) banner.textContent = `Page ${page + 1} of ${PAGES.length}. Swipe for more, or point and push.`;
}

function sleep(trouble) {
  visitor = null;
  showPage(0);
  tiles.className = "asleep";
  cursor.hidden = true;
  banner.textContent = trouble || "Raise a hand to begin";
}

function engage({ pose, player }) {
  if (visitor !== null || pose !== "raise_hand") return;
  visitor = player;
  tiles.className = "";
  showPage(0);
}

function turn({ gesture, player }) {
  const next = page + TURNS.get(gesture);
  if (player === visitor && next in PAGES) showPage(next);
}

function point({ time, bodies }) {
  const values = bodies.find((body) => body.player === visitor)?.values ?? {};
  if (!values[`${side}_pointer_active`]) {
    side = ["right", "left"].find((each) => values[`${each}_pointer_active`]);
    recent = [];
  }
  const [x, y, push, out, up] = ["pointer_x", "pointer_y", "pointer_push", "hand_out", "hand_up"].map(
    (name) => values[`${side}_${name}`],
  );
  const tile = side && document.elementFromPoint(x * innerWidth, y * innerHeight)?.closest("button");
  for (const each of tiles.children) each.classList.toggle("hovered", each === tile);
  cursor.hidden = !side;
  if (!side) return;
  Object.assign(cursor.style, { left: `${100 * x}vw`, top: `${100 * y}vh`, scale: 1.3 - push });

  recent = [{ time, push, out, up, tile }, ...recent.filter((each) => time - each.time < 2 * PUSH_SECONDS)];
  const start = startOfPush(recent[0]);
  if (start) {
    start.tile?.click(); // a hand drifts as it pushes, so this is the tile at which it aimed
    recent = [];
  }
}

function startOfPush(hand) {
  const least = Math.min(...recent.filter((each) => hand.time - each.time <= PUSH_SECONDS).map((each) => each.push));
  const start = recent.find((each) => each.push <= least + TREMOR);
  const aim = recent.find((each) => start.time - each.time >= AIM_SECONDS);
  const near = (other, limit) => Math.hypot(other.out - start.out, other.up - start.up) < limit;
  const deep = hand.push >= Math.max(least + PUSH_RISE, PUSH_DEPTH);
  return deep && aim && near(aim, AIM_RADIUS) && near(hand, PUSH_DRIFT) ? start : null;
}

function react(event) {
  if (event.type === "status") {
    // A status follows every change, and says who plays and what they hold, so a reloaded page catches up too.
    if (visitor !== null && !event.players.some(({ player }) => player === visitor)) sleep();
    if (!event.bodies) cursor.hidden = true;
    event.held.forEach(engage);
  } else if (event.type === "player" && event.player === visitor && event.state === "left") sleep();
  else if (event.type === "gesture" && visitor !== null) turn(event);
  else if (event.type === "measures" && visitor !== null) point(event);
}

listen(["gesture", "player", "measures"], react, sleep);
