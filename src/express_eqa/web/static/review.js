// The review page. The server stores each decision before the page shows it.
"use strict";

const MEDIA_DELAY_MILLISECONDS = 120;
const statusFilter = $("#status");
const rows = new Map();
const tab = thisTab();
let items = [];
let current = null;
let mediaTimer = null;
let queue = Promise.resolve();
let refusals = 0;

/** Who undoes. It outlives a reload, but is stored only in between, so a duplicated tab does not share it. */
function thisTab() {
  const fresh = { client: crypto.randomUUID(), since: Number($("aside").dataset.started) };
  try {
    const own = JSON.parse(sessionStorage.getItem("express-eqa-tab")) ?? fresh;
    addEventListener("pageshow", () => sessionStorage.removeItem("express-eqa-tab"));
    addEventListener("pagehide", () => sessionStorage.setItem("express-eqa-tab", JSON.stringify(own)));
    return own;
  } catch {
    return fresh;
  }
}

const isListed = (item) => !statusFilter.value || item.status === statusFilter.value;

/**
 * Actions take their turn, so that a quick second key acts on the question that the first led to.
 * After a refusal those that were waiting are dropped: they were meant for what the page showed before.
 */
function enqueue(action) {
  const before = refusals;
  queue = queue
    .then(() => before === refusals && (say(), action()))
    .catch(async (error) => {
      await refresh().catch(() => {});
      refusals += 1;
      say(error.message, true);
    });
}

function showRow(item) {
  const row = rows.get(item.id);
  fill(row, { class: `swatch status-${item.status}`, title: `${item.status}: ${item.question}` }, [item.question]);
  row.hidden = !isListed(item);
}

function showProgress() {
  const count = (status) => items.filter((item) => item.status === status).length;
  const statuses = ["accepted", "rejected", "pending", "filtered"].filter((each) => each !== "filtered" || count(each));
  $("#progress").textContent = statuses.map((status) => `${count(status)} ${status}`).join(" · ");
  const verdict = (item) => /^\W*(yes|no)(?=\s*$|\s*[,.!;:—-]| (?:it|there|the|they|you|i)\b)/i.exec(item.answer)?.[1].toLowerCase();
  showBalance($("#types"), [...new Set(items.map((item) => item.type))].sort(), (item) => item.type);
  showBalance($("#verdicts"), items.some(verdict) ? ["yes", "no"] : [], verdict);
}

function showBalance(body, names, nameOf) {
  const columns = [["accepted"], ["accepted", "pending"]].map((statuses) =>
    items.filter((item) => statuses.includes(item.status)).map(nameOf).filter(Boolean),
  );
  const cell = (name) => (kept) => {
    const count = kept.filter((each) => each === name).length;
    const share = Math.round((100 * count) / (kept.length || 1));
    return html("td", { class: "number", style: `--share: ${share}%`, title: `${share}%` }, count);
  };
  fill(body, {}, names.map((name) => html("tr", {}, html("th", {}, name), columns.map(cell(name)))));
}

function describeLapsed({ status, reason, changes }) {
  return status ? [status, reason].filter(Boolean).join(": ") : `edited to “${Object.values(changes).join(" — ")}”`;
}

function showItem() {
  const { original, filtered, choices, distance, lapsed } = current;
  $("#question").textContent = current.question;
  $("#answer").textContent = current.answer;
  const route = distance === null ? null : `${distance.toFixed(1)} m`;
  const facts = [current.type, current.scene, `question ${current.id}`, route, current.provenance];
  const chip = html("span", { class: `chip status-${current.status}` }, current.status);
  fill($("#details"), {}, [chip, facts.filter(Boolean).join(" · ")]);
  const notes = [
    lapsed.length > 0 &&
      `It has changed in the set's file, and needs a new decision. Before, it was ${lapsed.map(describeLapsed).join(", then ")}.`,
    filtered && `The filter “${filtered.filter}” rejected it: ${filtered.reason}`,
    current.reason && `You rejected it: ${current.reason}`,
    current.note,
    original && `Before your edits: ${original.question} — ${original.answer} (${original.type})`,
    choices.length > 0 && `Choices: ${choices.join(" · ")}`,
  ].filter(Boolean);
  fill($("#notes"), {}, notes.map((note) => html("li", {}, note))).hidden = notes.length === 0;
  $("#goal-caption").textContent = current.hasGoal ? "The goal view" : "The start view: this question has no goal";
  $("#item").hidden = false;
}

/** One after another, and no further once the person has moved on: each may take the server a second. */
async function loadMedia(item) {
  for (const element of ["#goal", "#map", "#video"].map((selector) => $(selector))) {
    const route = `${element.id}?${new URLSearchParams({ id: item.id })}`;
    const content = await request(route).then((response) => response.blob()).catch((error) => error);
    if (item !== current) return;
    if (content instanceof Error) {
      element.parentElement.dataset.note = content.message;
    } else {
      const earlier = element.src;
      element.src = URL.createObjectURL(content);
      element.hidden = false;
      URL.revokeObjectURL(earlier);
    }
  }
}

function select(item) {
  if (!item) return;
  if (item !== current) {
    rows.get(current?.id)?.removeAttribute("aria-current");
    for (const element of $$(".media :is(img, video)")) {
      element.hidden = true;
      element.parentElement.dataset.note = "Loading…";
    }
    clearTimeout(mediaTimer);
    mediaTimer = setTimeout(loadMedia, MEDIA_DELAY_MILLISECONDS, item);
  }
  current = item;
  const [row, list] = [rows.get(item.id), $("#items")];
  row.setAttribute("aria-current", "true");
  // The list alone scrolls: on a phone it lies below the question.
  list.scrollTop = Math.min(Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight), row.offsetTop);
  history.replaceState(null, "", `#${new URLSearchParams({ id: item.id })}`);
  showItem();
}

function update(changed) {
  const item = items.find((each) => each.id === changed.id);
  if (!item) return refresh(changed.id);
  showRow(Object.assign(item, changed));
  showProgress();
  select(item);
}

/** Take in what other tabs have decided, and what has changed in the set. */
async function refresh(id = current?.id) {
  const earlier = new Map(items.map((item) => [item.version, item]));
  const fetched = await api("items");
  items = fetched.map((item) => Object.assign(earlier.get(item.version) ?? {}, item));
  rows.clear();
  for (const item of items) {
    rows.set(item.id, html("li"));
    rows.get(item.id).addEventListener("click", () => enqueue(() => select(items.find((each) => each.id === item.id))));
    showRow(item);
  }
  $("#items").replaceChildren(...rows.values());
  showProgress();
  select(items.find((item) => item.id === id) ?? items.find((item) => item.status === "pending") ?? items[0]);
}

function neighbour(direction, wanted = isListed) {
  const place = items.indexOf(current);
  return direction > 0 ? items.slice(place + 1).find(wanted) : items.slice(0, place).findLast(wanted);
}

async function decide(route, fields = {}) {
  await update(await api(route, { id: current.id, seen: current.version, client: tab.client, ...fields }));
  if (route !== "accept" && route !== "reject") return;
  const waiting = (item) => item.status === (statusFilter.value || "pending");
  select(neighbour(1, waiting) ?? items.find(waiting));
  if (!items.some((item) => item.status === "pending")) say("No question is pending.");
}

function openDialog(route, values = {}) {
  const dialog = $(`#${route}-dialog`);
  dialog.shown = { id: current.id, values: { ...values } };
  for (const field of $$("[name]", dialog)) field.value = values[field.name] ?? "";
  fill($("#choices"), {}, current.choices.map((value) => html("option", { value })));
  $(".failure", dialog)?.remove();
  dialog.showModal();
}

for (const dialog of $$("dialog")) {
  $(".cancel", dialog).addEventListener("click", () => dialog.close());
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    // Only what was changed is sent, so that after a conflict it joins the other tab's edit.
    const changed = [...new FormData(event.target)].filter(([name, value]) => value !== dialog.shown.values[name]);
    dialog.close();
    if (changed.length > 0) enqueue(() => submit(dialog, Object.fromEntries(changed)));
  });
}

/** A refusal opens the dialog again with what was typed, beside the question as it now stands. */
async function submit(dialog, fields) {
  const route = dialog.id.replace("-dialog", "");
  try {
    await decide(route, fields);
  } catch (error) {
    await refresh().catch(() => {});
    if (current.id !== dialog.shown.id) throw error;
    refusals += 1;
    openDialog(route, route === "edit" ? current : {});
    for (const [name, value] of Object.entries(fields)) $(`[name=${name}]`, dialog).value = value;
    $("footer", dialog).before(html("p", { class: "notice failure" }, error.message));
  }
}

const actions = {
  accept: () => decide("accept"),
  reject: () => decide("reject"),
  explain: () => openDialog("reject"),
  edit: () => openDialog("edit", current),
  region: () => openDialog("region"),
  previous: () => select(neighbour(-1)),
  next: () => select(neighbour(1)),
  async undo() {
    const item = await api("undo", tab);
    await (item ? update(item) : refresh());
    say(item ? `The last decision, on question ${item.id}, is taken back.` : "This tab has nothing to undo.");
  },
  async export() {
    const { path, count } = await api("export", {});
    say(`Wrote ${plural(count, "accepted question")} to ${path}`);
  },
};
for (const [name, action] of Object.entries(actions)) {
  // The second half of a double click, or a held Enter, would decide on a question that nobody has read.
  const repeats = ["previous", "next"].includes(name);
  $(`#${name}`).addEventListener("click", (event) => (repeats || event.detail < 2) && enqueue(action));
  $(`#${name}`).addEventListener("keydown", (event) => event.repeat && !repeats && event.preventDefault());
}

/** A held key pages through the list, but never decides. */
const key = (name, repeats = false) => (event) => {
  if (!$("dialog[open]") && (repeats || !event.repeat)) enqueue(actions[name]);
};
const [previous, next] = [key("previous", true), key("next", true)];
onKeys({
  ...{ a: key("accept"), r: key("reject"), w: key("explain"), e: key("edit"), g: key("region") },
  ...{ u: key("undo"), x: key("export"), k: previous, arrowup: previous, arrowleft: previous },
  ...{ j: next, arrowdown: next, arrowright: next },
});

statusFilter.addEventListener("change", () => {
  items.forEach(showRow);
  if (!isListed(current)) select(items.find(isListed));
  statusFilter.blur();
});

enqueue(() => refresh(new URLSearchParams(location.hash.slice(1)).get("id")));
