// Draws the plots, and works the table and the choice of an item. Python has done the rest.
// Users' text enters the page only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (selector, within = document) => within.querySelector(selector);
const narrowScreen = matchMedia("screen and (max-width: 1020px)");
const ROWS_AT_FIRST = 12, ROWS_AT_A_TIME = 100;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// These four follow words.py.
const digits = (n) => ({ minimumFractionDigits: n, maximumFractionDigits: n });
const whole = (x) => (Math.round(x) + 0).toLocaleString("en");
const times = (x) => x.toLocaleString("en", digits(x < 9.995 ? 2 : x < 100 ? 1 : 0)) + "×";
function expected(x) {
  if (x === null) return "";
  return x >= 10 ? whole(x) : x >= 0.01 ? String(Number(x.toPrecision(2))) : "under 0.01";
}
function percent(x) {
  if (x > 0 && x < 0.001) return Number((100 * x).toPrecision(2)) + "%";
  const isClose = (x > 0 && x < 0.1) || (x > 0.99 && x < 1);
  return (isClose ? (100 * Math.min(x, 0.999)).toFixed(1) : (100 * x).toFixed()) + "%";
}

const name = (text) => make("bdi", {}, text);
const tag = (text) => make("span", { className: "tag" }, name(text));
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => folded(text).split(/\s+/).filter(Boolean);
const byName = new Intl.Collator("en", { numeric: true }).compare;

function numberCell(label, text) {
  const cell = make("td", { className: "number" }, text);
  cell.dataset.label = label;
  return cell;
}

async function draw(holder) {
  const plot = data.plots[holder.dataset.plot][$("select, :checked", holder)?.value ?? 0];
  const canvas = $(".canvas", holder);
  const figure = (narrowScreen.matches && plot.narrow) || plot.figure;
  canvas.style.minWidth = plot.least_width + "px";
  canvas.style.maxWidth = (figure === plot.narrow ? 560 : plot.least_width * 1.3 || 2000) + "px";
  canvas.style.height = figure.layout.height + "px";
  if (plot.least_width) canvas.parentElement.tabIndex = 0;
  $(".caption", holder).textContent = plot.caption;

  const [headings, ...rows] = plot.table;
  const row = (kind, texts) => make("tr", {}, ...texts.map((text) => make(kind, {}, text)));
  $("details", holder).hidden = !headings;
  $("table", holder).replaceChildren(
    make("thead", {}, row("th", headings ?? [])),
    make("tbody", {}, ...rows.map((texts) => row("td", texts))),
  );

  const mayZoom = !figure.layout.xaxis.fixedrange && matchMedia("(pointer: fine)").matches;
  const layout = { ...structuredClone(figure.layout), dragmode: mayZoom && "zoom" };
  await Plotly.newPlot(canvas, figure.data, layout, { responsive: true, displayModeBar: false });
  if (holder.dataset.plot === "network") {
    canvas.on("plotly_clickannotation", ({ annotation }) => {
      pickItem(data.items.indexOf(annotation.name));
      $("#goes-with").scrollIntoView();
    });
  }
}

function offerItems(words = []) {
  const offered = Object.keys(data.companions)
    .filter((item) => words.every((word) => folded(data.labels[item]).includes(word)))
    .sort((a, b) => byName(data.labels[a], data.labels[b]));
  $("#item").replaceChildren(...offered.map((item) => new Option(data.labels[item], item)));
}

function pickItem(item) {
  $("#find-item").value = "";
  offerItems();
  $("#item").value = item;
  showCompanions();
  $("#item").focus({ preventScroll: true });
}

function showCompanions() {
  const item = $("#item").value, { count, others } = data.companions[item] ?? { others: [] };
  $("#item-status").replaceChildren(...count ? [
    make("b", {}, name(data.labels[item])), ` is in ${whole(count)} basket${count > 1 ? "s" : ""}.`,
    others.length ? "" : " Nothing goes with it more often than usual.",
  ] : ["No item of this page matches."]);
  $("#companions").replaceChildren(...others.map(([other, both, anyway, usual, lift, isReliable]) => {
    const mayBeChance = isReliable === false; // An untested pair has null.
    const button = make("button", { onclick: () => pickItem(other) }, name(data.labels[other]));
    const bar = make("span", { className: mayBeChance ? "bar unclear" : "bar" },
      make("i", { style: `width:${100 * both / count}%` }), make("u", { style: `left:${100 * usual}%` }));
    return make("tr", {},
      make("td", { className: "lead" }, other in data.companions ? button : button.firstChild,
        " ", mayBeChance ? tag("may be chance") : ""),
      make("td", { className: "mix" },
        make("div", { className: "meter" }, bar, make("b", {}, percent(both / count)))),
      numberCell("usually", percent(usual)), numberCell("lift", times(lift)),
      numberCell("baskets", whole(both)), numberCell("expected", expected(anyway)));
  }));
}

function startItems() {
  offerItems();
  $("#item").value = data.first;
  $("#item").onchange = showCompanions;
  $("#find-item").oninput = ({ target }) => {
    offerItems(wordsOf(target.value));
    showCompanions();
  };
  showCompanions();
}

// Returns a function that marks the matching rules in the scatter plot.
function startRules() {
  const form = $("#filters"), fields = form.elements, table = $("#rule-table");
  const headings = [...table.querySelectorAll("th")];
  const money = (x) => x.toLocaleString("en", digits(2));
  const formats = {
    expected_count: expected, confidence: percent, consequent_support: percent, lift: times, revenue: money,
  };
  const rules = data.rules.map(([left, right, segment, isReliable, ...values], place) => ({
    place, segment, isReliable, sides: [left, right],
    antecedent: left.map((item) => data.labels[item]).join(" "),
    consequent: right.map((item) => data.labels[item]).join(" "),
    texts: [left, right].map((side) =>
      folded(side.flatMap((item) => [data.labels[item], data.items[item]]).join(" "))),
    ...Object.fromEntries(data.columns.map((key, at) => [key, values[at]])),
  }));
  let matches = rules, nShown = ROWS_AT_FIRST;

  function show() {
    const sideCell = (items) => make("td", { className: "lead" },
      ...items.flatMap((item, at) => [at ? make("em", {}, " + ") : "", name(data.labels[item])]));
    $("tbody", table).replaceChildren(...matches.slice(0, nShown).map((rule) => {
      const sides = rule.sides.map(sideCell);
      if (rule.segment) sides[1].append(" ", tag(rule.segment));
      if (!rule.isReliable) sides[1].append(" ", tag("may be chance"));
      return make("tr", {}, ...sides, ...data.columns.map((key, at) =>
        numberCell(headings[at + 2].textContent.toLowerCase(), (formats[key] ?? whole)(rule[key]))));
    }));
    $("#rule-status").textContent = matches.length
      ? `Showing ${whole(Math.min(nShown, matches.length))} of ${whole(matches.length)}`
      : "No rule of this page matches.";
    $("#more").hidden = nShown >= matches.length;
  }

  function markDots() {
    const canvas = $("[data-plot=scatter] .canvas");
    const places = matches.length < rules.length ? matches.map((rule) => rule.place) : null;
    if (canvas.data) Plotly.restyle(canvas, { selectedpoints: [places] });
  }

  function filter() {
    const words = wordsOf(fields.words.value), segment = fields.segment?.value;
    matches = rules.filter((rule) => {
      const text = rule.texts[fields.side.value] ?? rule.texts.join(" ");
      return words.every((word) => text.includes(word))
        && (!segment || rule.segment === segment)
        && (rule.isReliable || !fields.reliable.checked)
        && rule.count >= fields.count.value && rule.lift >= fields.lift.value
        && rule.confidence >= Number((fields.confidence.value / 100).toPrecision(6));
    });
    nShown = ROWS_AT_FIRST;
    show();
  }

  function sort(heading) {
    const key = heading.dataset.sort, isText = !data.columns.includes(key);
    const rises = heading.ariaSort ? heading.ariaSort === "descending" : isText;
    for (const each of headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rises ? "ascending" : "descending");
    rules.sort((a, b) =>
      (rises ? 1 : -1) * (isText ? byName(a[key], b[key]) : a[key] - b[key]) || a.place - b.place);
    filter();
  }

  const segments = [...new Set(rules.map((rule) => rule.segment))].sort(byName);
  fields.segment?.append(...segments.map((segment) => new Option(segment, segment)));
  let pause; // Redrawing thousands of dots would hold up typing.
  form.oninput = () => {
    filter();
    clearTimeout(pause);
    pause = setTimeout(markDots, 200);
  };
  form.onsubmit = (event) => event.preventDefault();
  for (const heading of headings) $("button", heading).onclick = () => sort(heading);
  $("#more").onclick = () => {
    nShown += ROWS_AT_A_TIME;
    show();
  };
  sort($("[data-sort=extra]"));
  return markDots;
}

async function start() {
  if ($("#item")) startItems();
  const markDots = $("#rule-table") && startRules();
  for (const holder of document.querySelectorAll("[data-plot]")) {
    holder.onchange = () => draw(holder);
    narrowScreen.addEventListener("change", holder.onchange);
    await draw(holder);
    await new Promise((resume) => setTimeout(resume));
  }
  markDots?.();
  document.body.dataset.ready = "";
}

start();
