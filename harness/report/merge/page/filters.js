// Filters and search. The page is whole without this script, which only hides and opens what is there.
/// <reference lib="dom" />
"use strict";

/** @param {string} selector @param {ParentNode} parent */
const all = (selector, parent = document) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const fields = /** @type {HTMLInputElement[]} */ (all("[name]", form));
const [search, ...menus] = fields;
const folds = all("#cases details").map((element) => ({ element, wasOpen: element.hasAttribute("open") }));
const cases = all(".case").map((element) => ({
  element,
  item: element.dataset.item,
  guard: /** @type {HTMLElement} */ (element.closest(".guard")).dataset.guard,
  results: all(".result", element),
  text: element.textContent.toLowerCase(),
}));

/** Shows the cases that meet every filter, each with the results that do. */
function apply() {
  const { q, status, item, where, guard } = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {string} wanted @param {string | undefined} value */
  const fits = (wanted, value) => !wanted || wanted === value;
  for (const each of cases) {
    for (const result of each.results) {
      result.hidden = !fits(status, result.dataset.status) || !fits(where, result.dataset.where);
    }
    const hasResult = each.results.some((result) => !result.hidden);
    const hasWords = words.every((word) => each.text.includes(word));
    each.element.hidden = !(hasResult && hasWords && fits(item, each.item) && fits(guard, each.guard));
  }
  for (const holder of all(".group, .guard")) holder.hidden = !holder.querySelector(".case:not([hidden])");

  const shown = cases.filter((each) => !each.element.hidden);
  const isFiltered = fields.some((field) => field.value);
  for (const { element, wasOpen } of folds) {
    element.toggleAttribute("open", isFiltered ? element.matches(".group") : wasOpen);
  }
  for (const each of isFiltered ? shown : []) {
    each.element.toggleAttribute("open", shown.length === 1);
    each.results.find((result) => !result.hidden)?.toggleAttribute("open", true);
  }
  all("output")[0].textContent = shown.length ? `${shown.length} of ${cases.length} shown` : "Nothing matches";
}

/** Sets the filters, and keeps them in the address so that a view can be linked to. @param {URLSearchParams} filters */
function choose(filters) {
  for (const field of fields) field.value = filters.get(field.name) ?? "";
  for (const menu of menus) menu.value ||= "";
  const chosen = fields.filter((field) => field.value).map((field) => [field.name, field.value]);
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
  apply();
}

function followAddress() {
  if (!location.hash.includes("=")) return;
  choose(new URLSearchParams(location.hash.slice(1)));
  all("#cases")[0].scrollIntoView();
}

for (const menu of menus) {
  const values = new Set(all(`#cases [data-${menu.name}]`).map((element) => element.dataset[menu.name]));
  menu.append(...[...values].sort().map((value) => new Option(value, value)));
  menu.hidden = menu.name === "guard" && values.size < 2;
}
form.hidden = false;
form.addEventListener("input", () => choose(new URLSearchParams(fields.map((field) => [field.name, field.value]))));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => choose(new URLSearchParams()));
for (const link of all(".board a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    choose(new URLSearchParams(/** @type {Record<string, string>} */ ({ ...link.dataset })));
    all("#cases")[0].scrollIntoView();
    all(".group:not([hidden]) > summary")[0]?.focus({ preventScroll: true });
  });
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape") form.reset();
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
addEventListener("hashchange", followAddress);
apply();
followAddress();
