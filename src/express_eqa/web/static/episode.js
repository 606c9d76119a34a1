// The scrubber, and each run's view, map and reasons at the chosen step.
"use strict";

const MILLISECONDS_A_STEP = 800;
const { files, replays } = pageData();
const address = new URLSearchParams(location.hash.slice(1));
const selection = selectionIn(address);
const [scrubber, toggles] = [$("#scrubber"), $$(".layers input")];
const modes = [...new Set(replays.flatMap((replay) => replay?.steps.map((step) => step.mode) ?? []))].sort();
const modeClass = (mode) => `series-${{ "": 7, answer: 4, frontier: 0 }[mode] ?? [1, 2, 3, 5][modes.indexOf(mode) % 4]}`;

class Player {
  constructor(stage, replay) {
    [this.stage, this.replay] = [stage, replay];
    this.map = new FloorMap($(".map svg", stage), replay, files);
    this.cells = replay.steps.map((step, index) => {
      const title = [`Step ${index + 1}`, step.mode, step.seen && "evidence in view"].filter(Boolean).join(", ");
      const cell = html("i", { class: `${modeClass(step.mode)} ${step.seen ? "saw" : ""}`, title });
      cell.addEventListener("click", () => seek(index + 1));
      return cell;
    });
    fill($(".timeline", stage), {}, this.cells).classList.toggle("dense", this.cells.length > 60);
  }

  show(wanted, layers) {
    const { steps } = this.replay;
    const index = Math.min(wanted, steps.length - 1);
    this.showView(steps[index], layers);
    const keys = this.map.show(index, layers).flatMap((layer) => layer.key);
    const swatch = ([name, colour]) => html("span", { class: "swatch", style: `--tone: ${colour}` }, name);
    fill($(".region-key", this.stage), {}, keys.map(swatch));
    this.showStorey(steps[index]);
    this.cells.forEach((cell, each) => cell.classList.toggle("current", each === index));
    const mode = steps[index].mode && html("span", { class: `chip ${modeClass(steps[index].mode)}` }, steps[index].mode);
    const heading = html("h3", {}, `Step ${index + 1} of ${steps.length}`, mode || null);
    fill($(".step div", this.stage), {}, [heading, describeStep(steps, index, files)]);
    if (steps[index + 1]?.view) new Image().src = files + steps[index + 1].view;
  }

  showStorey(step) {
    const { floors, steps, goal } = this.replay;
    const rise = this.map.floor && this.map.floor.height - floors[steps[0].floor].height;
    const words = [
      Object.keys(floors).length > 1 && (rise ? `${Math.abs(rise).toFixed(1)} m ${rise > 0 ? "above" : "below"} the start.` : "The start's storey."),
      Object.keys(floors).length === 1 && this.map.isElsewhere(step.at) && "The agent is on another storey.",
      goal && this.map.isElsewhere(goal) && `The goal is ${goal[2] > this.map.floor.height ? "upstairs" : "downstairs"}.`,
    ].filter(Boolean);
    fill($(".storey", this.stage), {}, [words.join(" ")]).hidden = words.length === 0;
  }

  showView(step, layers) {
    const [picture, { width, height }] = [$(".view img", this.stage), this.replay.camera];
    if (step.view) picture.src = files + step.view;
    picture.hidden = !step.view;
    $(".absent", this.stage).hidden = Boolean(step.view);
    $(".seen", this.stage).hidden = !step.seen;
    const radius = width / 36;
    const inside = (value, size) => Math.min(Math.max(value, radius * 1.2), size - radius * 1.2);
    const markers = (layers.markers && step.view ? step.markers : []).map(({ label, pixel: [x, y] }) =>
      lettered(label, [inside(x, width), inside(y, height)], radius),
    );
    fill($(".markers", this.stage), {}, markers);
  }
}

/** Previous and Next keep to the list that the person came from, and Episodes leads back to its place there. */
function showNeighbours(navigation) {
  const isThis = (entry) => entry.name === navigation.dataset.name;
  const selected = selectedEntries(selection);
  const entries = selected.some(isThis) ? selected : LISTING.entries;
  const place = entries.findIndex(isThis);
  const link = (rel, entry, title, text) => entry && html("a", { rel, href: episodeAddress("", entry, selection), title }, text);
  const filtered = entries.length < LISTING.entries.length && html("span", { class: "wordy" }, " selected");
  fill(navigation, {}, [
    link("prev", entries[place - 1], "Key: P", "‹ Previous"),
    html("span", {}, `${(place + 1).toLocaleString("en")} of ${entries.length.toLocaleString("en")}`, filtered),
    link("next", entries[place + 1], "Key: N", "Next ›"),
  ]);
  $("#back").hash = `episodes?${new URLSearchParams([...selection, ["at", navigation.dataset.name]])}`;
}

const players = $$(".attempt").flatMap((attempt, index) =>
  $(".stage", attempt) ? [new Player($(".stage", attempt), replays[index])] : [],
);
const allSteps = players.flatMap((player) => player.replay.steps);
const lastStep = Math.max(1, ...players.map((player) => player.replay.steps.length));
let timer = null;

function show(step = scrubber.valueAsNumber) {
  scrubber.value = step;
  const layers = Object.fromEntries(toggles.map((toggle) => [toggle.name, toggle.checked]));
  for (const player of players) player.show(scrubber.valueAsNumber - 1, layers);
  $("#position").textContent = `Step ${scrubber.value} of ${lastStep}`;
}

function pause() {
  clearInterval(timer);
  timer = null;
  $("#play").textContent = "Play";
}

function seek(step) {
  pause();
  show(step);
  history.replaceState(null, "", `#${new URLSearchParams([...selection, ["step", scrubber.value]])}`);
}

function playOrPause() {
  if (timer) return pause();
  if (scrubber.valueAsNumber === lastStep) show(1);
  $("#play").textContent = "Pause";
  timer = setInterval(() => {
    show(scrubber.valueAsNumber + 1);
    if (scrubber.valueAsNumber === lastStep) pause();
  }, MILLISECONDS_A_STEP);
}

for (const toggle of toggles) {
  const has = (step) => step[toggle.name]?.length || step.maps?.layers.some((layer) => layer.name === toggle.name);
  toggle.disabled = !allSteps.some(has);
  toggle.checked = remembered(`layer-${toggle.name}`) ?? toggle.checked;
  toggle.addEventListener("change", () => {
    remembered(`layer-${toggle.name}`, toggle.checked);
    show();
  });
}
scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
$("#play").addEventListener("click", playOrPause);
onKeys({
  arrowleft: () => seek(scrubber.valueAsNumber - 1),
  arrowright: () => seek(scrubber.valueAsNumber + 1),
  home: () => seek(1),
  end: () => seek(lastStep),
  " ": playOrPause,
  p: () => $("[rel=prev]")?.click(),
  n: () => $("[rel=next]")?.click(),
  ...Object.fromEntries(toggles.map((toggle, index) => [index + 1, () => toggle.click()])),
});

scrubber.max = lastStep;
if ($("#neighbours")) showNeighbours($("#neighbours"));
show(Number(address.get("step")) || lastStep);
