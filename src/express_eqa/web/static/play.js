// The play page. The server keeps the books; this shows its state and sends clicks and keys.
"use strict";

const DRAG_PIXELS = 18;
const TRAIL_MARGIN_METRES = 2;
const [view, pointer, reply] = [$("#view"), $("#pointer"), $("#reply")];
let state = null;
let busy = false;
let press = null;

/** Input is dropped while a move is under way: nobody means to spend steps on views they have not seen. */
async function act(route, fields = {}) {
  if (busy || !state?.seen) return;
  busy = true;
  document.body.ariaBusy = "true";
  try {
    say();
    show(await api(route, { seen: state.seen, ...fields }));
  } catch (error) {
    await api("state").then(show, () => {});
    say(error.message, true);
  }
  busy = false;
  document.body.ariaBusy = "false";
}

const move = (route, fields) => state?.stepsLeft && act(route, fields);

function show(next) {
  const asked = (each) => JSON.stringify([each?.answered, each?.question, each?.choices, each?.trail?.[0]]);
  const newQuestion = asked(next) !== asked(state);
  state = next;
  $("#game").hidden = !state.seen;
  $("#done").hidden = Boolean(state.seen);
  $("#progress").textContent = state.seen ? `Question ${state.answered + 1} of ${state.total}` : "";
  if (!state.seen) return showScores();
  if (newQuestion) showQuestion();
  view.src = state.view;
  $("#steps").textContent = state.stepsLeft;
  $("#budget").textContent = state.budget;
  $("#walked").textContent = state.walked.toFixed(1);
  $("#meter").style.width = `${(100 * state.stepsLeft) / state.budget}%`;
  for (const button of $$(".keys button")) {
    const allowed = !state.discrete || Math.abs(button.dataset.degrees ?? 30) === 30;
    button.disabled = !state.stepsLeft || !allowed;
  }
  $("#clicking").hidden = state.discrete;
  pointer.replaceChildren();
  showTrail();
  if (!state.stepsLeft) say("No steps are left. Give your answer.", true);
  else if (state.blocked) say("Something is in the way. No step was spent.", true);
  else if (state.refused) say(state.discrete ? "You met a wall." : "You cannot get there, so you only turned.", true);
}

function showQuestion() {
  $("#question").textContent = state.question;
  $("#grounded").hidden = !state.grounded;
  const choice = (value, index) =>
    html("label", {}, html("input", { type: "radio", name: "text", value, required: "" }), value, html("kbd", {}, index + 1));
  const typed = { type: "text", name: "text", required: "", maxlength: 2000, autocomplete: "off", dir: "auto" };
  const field = html("input", { ...typed, placeholder: "Your answer", "aria-label": "Your answer" });
  fill($("#answers"), {}, state.choices.length ? state.choices.map(choice) : [field]);
  document.activeElement.blur();
}

function showTrail() {
  const [xs, zs] = [0, 1].map((axis) => state.trail.map((point) => point[axis]));
  const [left, top] = [xs, zs].map((values) => Math.min(...values) - TRAIL_MARGIN_METRES);
  const [right, bottom] = [xs, zs].map((values) => Math.max(...values) + TRAIL_MARGIN_METRES);
  const [x, z, yaw] = state.trail.at(-1);
  const rise = state.heights.at(-1);
  const isHere = (index) => Math.abs(state.heights[index] - rise) <= state.storey;
  const faint = (...stops) => !stops.some(isHere) && "elsewhere";
  $("#storey").textContent = isHere(0) ? "" : `You are ${Math.abs(rise).toFixed(1)} m ${rise > 0 ? "above" : "below"} the start.`;
  const grid = svg("pattern", { id: "grid", width: 1, height: 1, patternUnits: "userSpaceOnUse" }, svg("path", { d: "M0 1V0H1" }));
  const here = svg("g", { transform: `translate(${x} ${z}) rotate(${-yaw})` }, svg("path", { d: "M0 0L-1 -1A1.41 1.41 0 0 1 1 -1Z" }));
  fill($("#trail"), { viewBox: [left, top, right - left, bottom - top].join(" ") }, [
    grid,
    svg("rect", { x: x - 200, y: z - 200, width: 400, height: 400, fill: "url(#grid)" }),
    state.trail.slice(1).map(([x2, y2], from) => svg("line", { class: faint(from, from + 1), x1: xs[from], y1: zs[from], x2, y2 })),
    here,
    state.trail.map(([cx, cy], index) => svg("circle", { class: faint(index), cx, cy, r: 0.1 })),
    svg("circle", { class: `start ${faint(0) || ""}`, cx: xs[0], cy: zs[0], r: 0.16 }),
  ]);
}

async function showScores() {
  try {
    const scores = await api("score", {});
    const figure = ({ label, value, meaning }) => {
      const [, stem = label, index] = /^(\w)_(\w+)$/.exec(label) ?? [];
      return html("div", {}, html("dt", {}, stem, index && html("sub", {}, index)), html("dd", {}, value), html("small", {}, meaning));
    };
    fill($("#scores"), {}, scores?.figures.map(figure) ?? []);
    $("#verdict").textContent = scores ? scores.notes.join(" ") : "To score the run, use eqa score.";
  } catch (error) {
    $("#verdict").textContent = `The answers are stored, but could not be scored. ${error.message}`;
  }
}

/** Where the pointer is in the view: in pixels, and as shares of its width and height. */
function place(event) {
  const { left, top, width, height } = view.getBoundingClientRect();
  const [x, y] = [event.clientX - left, event.clientY - top];
  const share = (value) => Math.min(Math.max(value, 0), 0.9999);
  return { x, y, across: share(x / width), down: share(y / height) };
}

/** Degrees to the left of straight up the screen, or null for a plain click. */
function dragged(from, to) {
  const [left, up] = [from.x - to.x, from.y - to.y];
  return Math.hypot(left, up) < DRAG_PIXELS ? null : (Math.atan2(left, up) * 180) / Math.PI;
}

function showPointer(at) {
  const { x, y, across, down } = press ?? at;
  const row = state.level[Math.floor(down * state.level.length)];
  const walks = row[Math.floor(across * row.length)] === "1";
  const arrow = press && dragged(press, at) !== null && svg("line", { x1: x, y1: y, x2: at.x, y2: at.y });
  const label = svg("text", { x, y: y - 20 }, walks ? "Walk here" : "Turn");
  fill(pointer, {}, state.stepsLeft && !state.discrete ? [arrow, walks && svg("ellipse", { cx: x, cy: y, rx: 24, ry: 11 }), label] : []);
}

view.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  press = place(event);
  view.setPointerCapture(event.pointerId);
});
view.addEventListener("pointermove", (event) => showPointer(place(event)));
view.addEventListener("pointerleave", () => pointer.replaceChildren());
view.addEventListener("pointercancel", () => (press = null));
view.addEventListener("pointerup", (event) => {
  if (press) move("click", { across: press.across, down: press.down, degrees: dragged(press, place(event)) });
  press = null;
});

const keys = { enter: () => ($("#answers :checked") ?? $("#answers input"))?.focus() };
for (const button of $$(".keys button")) {
  const { key, degrees } = button.dataset;
  const go = (event) => event.repeat || (degrees ? move("turn", { degrees: Number(degrees) }) : move("forward"));
  keys[key] = go;
  button.addEventListener("click", go);
}
for (let number = 1; number <= 9; number++) {
  keys[number] = () => {
    const choice = $$("#answers [type=radio]")[number - 1];
    choice?.click();
    choice?.focus();
  };
}
onKeys({ ...keys, arrowup: keys.w, arrowleft: keys.a, arrowdown: keys.s, arrowright: keys.d });

reply.addEventListener("keydown", (event) => {
  if (event.key === "Escape") event.target.blur();
  // Among choices Enter answers, but the arrows go on moving the person, and never change the choice.
  if (event.key === "Enter") event.stopPropagation();
});
reply.addEventListener("submit", (event) => {
  event.preventDefault();
  act("answer", { text: new FormData(reply).get("text") });
});

api("state").then(show, (error) => say(error.message, true));
