// What every page shares. These are classic scripts, since browsers load no modules from file://.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Strings among the children become text, never markup. Absent children and attributes are left out. */
function fill(node, attributes, children) {
  const present = (value) => value !== null && value !== undefined && value !== false;
  for (const [name, value] of Object.entries(attributes)) if (present(value)) node.setAttribute(name, value);
  node.replaceChildren(...children.flat().filter(present));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const pageData = () => JSON.parse($("#data").textContent);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A preference that outlives the page, where the browser allows storage. */
function remembered(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`express-eqa-${name}`, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(`express-eqa-${name}`));
  } catch {
    return value ?? null;
  }
}

/** Bind keys, by their lower-case names, except while someone types or presses a focused control. */
function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    // A field keeps the focus for a moment after its dialog has closed.
    const focused = (selector) => event.target.matches(selector) && event.target.checkVisibility();
    const typing = focused("select, input[type=text], input[type=search]");
    const pressing = [" ", "Enter"].includes(event.key) && focused("a, button, summary");
    const action = actions[event.key.toLowerCase()];
    if (!action || typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}

// After a click with the mouse, Space and Enter are the page's keys again, and do not repeat the click.
document.addEventListener("click", ({ detail, target }) => detail && target.closest("button, summary")?.blur());

if (remembered("theme")) document.documentElement.dataset.theme = remembered("theme");
document.addEventListener("DOMContentLoaded", () => {
  $("#theme").addEventListener("click", () => {
    const { dataset } = document.documentElement;
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = remembered("theme", dark ? "light" : "dark");
  });
});
