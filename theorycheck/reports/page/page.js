"use strict";
// The page can be read without this. It filters steps, unfolds what a link points to, and switches the theme.
const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const targetOf = (hash) => document.getElementById(decodeURIComponent(hash.slice(1)));
root.classList.add("has-script");

// Filters

const texts = new WeakMap();
const unfoldedByFilter = new Set();

function textOf(step) {
  if (!texts.has(step)) {
    const holder = step.closest(".holder");
    const parts = [step, ...(holder ? all(".searched", holder) : [])].map((part) => part.textContent);
    const formulas = all("span[title]:not(.chip)", step).map((formula) => formula.title);
    texts.set(step, [step.id, ...parts, ...formulas].join(" ").toLowerCase().replace(/\s+/g, " "));
  }
  return texts.get(step);
}

function filter(area, kinds, query) {
  area.querySelector("select").value = kinds;
  area.querySelector("[type=search]").value = query;
  const wanted = query.trim().toLowerCase().replace(/\s+/g, " ");
  const isActive = Boolean(kinds || wanted);
  const steps = all(".step", area);
  for (const fold of unfoldedByFilter) fold.open = false;
  unfoldedByFilter.clear();
  for (const holder of all(".holder", area)) holder.hidden = isActive;
  for (const step of steps) {
    const isOfKind = !kinds || kinds.split(" ").includes(step.dataset.kind);
    step.hidden = !isOfKind || (wanted !== "" && !textOf(step).includes(wanted));
    for (let part = step.parentElement; isActive && !step.hidden && part !== area; part = part.parentElement) {
      part.hidden = false;
      if (part.open === false) unfoldedByFilter.add(part), (part.open = true);
    }
  }
  area.classList.toggle("is-filtered", isActive);
  const count = steps.filter((step) => !step.hidden).length;
  area.querySelector("output").value = isActive ? `${count} of ${steps.length} steps` : "";
}

for (const bar of all(".filter")) {
  const [area, choice, box] = [bar.parentElement, bar.querySelector("select"), bar.querySelector("[type=search]")];
  const apply = () => {
    filter(area, choice.value, box.value);
    if (area.getBoundingClientRect().top < 0) area.scrollIntoView();
  };
  let pause;
  choice.addEventListener("change", apply);
  box.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(apply, 200);
  });
}

addEventListener("keydown", (event) => {
  const articles = all("article").filter((article) => article.getBoundingClientRect().bottom > 100);
  const box = articles[0]?.querySelector("[type=search]");
  if (event.key === "/" && box && event.target !== box && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    box.focus();
  }
});

// Links

// A row of a draft may span several lines, and has the address of its first.
function rowAt(hash) {
  const [, file, number] = decodeURIComponent(hash).match(/^#(line:(?:.*:)?)(\d+)$/) ?? [];
  const startsBefore = (row) => row.id.startsWith(file) && Number(row.id.slice(file.length)) <= Number(number);
  return file && all(".line[id]").findLast(startsBefore);
}

function reveal(hash) {
  const target = hash.length > 1 && (targetOf(hash) ?? rowAt(hash));
  if (!target) return;
  const area = target.closest(".filtered");
  const isCutOff = target.closest("[hidden], .extra") || target.matches(".holder");
  if (target.dataset.show) filter(area, target.dataset.show, "");
  else if (area?.matches(".is-filtered") && isCutOff) filter(area, "", "");
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  // A draft's step is seen best with its line.
  (target.closest(".line") ?? target).scrollIntoView();
}

// A link to the address that the page already has causes no change of address.
addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (hash && hash === location.hash) event.preventDefault(), reveal(hash);
});
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("load", () => reveal(location.hash));

// Buttons

for (const button of all(".unfold")) {
  button.addEventListener("click", () => {
    const opens = button.textContent === "Open all";
    for (const card of all("details.card", button.closest("section"))) card.open = opens;
    button.textContent = opens ? "Close all" : "Open all";
  });
}

for (const button of all(".theme")) {
  button.addEventListener("click", () => {
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
  });
}

// On paper nothing can be unfolded, and the errata are what a reader needs in full.
addEventListener("beforeprint", () => {
  const folded = all(".erratum:not([open])");
  for (const card of folded) card.open = true;
  addEventListener("afterprint", () => folded.forEach((card) => (card.open = false)), { once: true });
});

// Pointing

addEventListener("pointerover", ({ target }) => {
  if (!target.matches?.(".chip:not([title])")) return;
  const terms = all(".terms dt", target.closest("article") ?? document);
  const term = terms.find((each) => each.textContent === target.textContent);
  target.title = term?.nextElementSibling.textContent ?? "";
});

function trace(graph, box) {
  const reached = new Set(box ? [targetOf(box.getAttribute("href")).id] : []);
  const edges = all(".edge", graph);
  for (const name of reached) edges.forEach((edge) => edge.dataset.to === name && reached.add(edge.dataset.from));
  for (const edge of edges) edge.classList.toggle("traced", reached.has(edge.dataset.to));
  for (const each of all("a", graph)) each.classList.toggle("traced", reached.has(targetOf(each.getAttribute("href")).id));
  graph.classList.toggle("is-traced", Boolean(box));
}

for (const graph of all(".graph")) {
  for (const type of ["pointerover", "focusin"]) graph.parentElement.addEventListener(type, (event) => trace(graph, event.target.closest("a")));
  for (const type of ["pointerleave", "focusout"]) graph.parentElement.addEventListener(type, () => trace(graph, null));
}

// Fonts

// A browser sets a formula's letters in alphabets that only a mathematics font has. U+1D455 is in no font.
const pen = document.createElement("canvas").getContext("2d");
pen.font = `50px ${getComputedStyle(root).getPropertyValue("--math-fonts")}`;
const [missing, ...widths] = ["\u{1D455}", "\u{1D706}", "\u{1D714}"].map((letter) => pen.measureText(letter).width);
if (widths.every((width) => width === missing)) {
  root.classList.add("lacks-font");
  for (const symbol of all("mi:not([mathvariant]), mn")) {
    const isSpecial = symbol.textContent.codePointAt(0) >= 0x1d400;
    if (isSpecial) symbol.textContent = symbol.textContent.normalize("NFKC");
    symbol.classList.add(isSpecial ? "bold" : symbol.localName === "mi" ? "italic" : "upright");
    symbol.setAttribute("mathvariant", "normal");
  }
  // Nor can a radical sign grow.
  for (const radical of all("msqrt")) {
    const [row, sign, radicand] = ["mrow", "mn", "mrow"].map((name) => document.createElementNS(radical.namespaceURI, name));
    sign.textContent = "√";
    radicand.classList.add("radicand");
    radicand.append(...radical.childNodes);
    row.append(sign, radicand);
    radical.replaceWith(row);
  }
}
