// What every page does. The address holds all of its state: a control changes only the address,
// and `show` makes both the controls and the figures from that, so they cannot disagree.
// rendering.py joins this file and the others that a page needs into one script.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse($("#data").textContent);
const form = $("#controls");
// Functions that each bring one part of the page in line with the state.
const views = [];

const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function go(state, step = "pushState") {
  const url = new URL(location);
  url.hash = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  history[step](null, "", url);
  show();
}

function show() {
  const asked = address();
  const state = { product: asked.product, sort: asked.sort, rows: asked.rows };
  for (const { name } of $$("[name]", form)) {
    const control = form.elements[name];
    const wanted = asked[name] ?? "";
    if (control.value !== wanted) control.value = wanted;
    if (control.selectedIndex < 0) control.value = "";
    state[name] = control.value; // An edited address may ask for what the control does not have.
  }
  document.body.dataset.view = state.product && data.products ? "product" : "all";
  for (const view of views) view(state);
  for (const holder of $$("[data-plot]")) showPlot(holder, Number(state[holder.dataset.plot] ?? 0));
  for (const box of $$(".scroll")) box.classList.toggle("overflows", box.scrollWidth > box.clientWidth);
}

function showPlot(holder, choice) {
  for (const [place, about] of $$(".about", holder).entries()) about.hidden = place !== choice;
  const { figure, least_width } = data.plots[holder.dataset.plot][choice];
  const canvas = $(".canvas", holder);
  canvas.style.minWidth = `${least_width}px`;
  canvas.style.height = `${figure.layout.height}px`;
  const isHidden = !canvas.clientWidth;
  const isDrawn = canvas.figure === figure && canvas.layout.width === canvas.clientWidth;
  if (isHidden || isDrawn) return;
  canvas.figure = figure;
  draw(canvas, figure.data, figure.layout);
}

// Plotly writes into the layout that it is given, so it gets a copy.
function draw(canvas, traces, layout) {
  const fitted = { ...structuredClone(layout), width: canvas.clientWidth };
  return Plotly.react(canvas, traces, fitted, { displayModeBar: false });
}

form.oninput = ({ target: { name, value, type } }) => {
  // Typing a number is one step for Back, and not one for each digit.
  const isTyping = type === "number" && address()[name];
  if (name) go({ ...address(), [name]: value, rows: "" }, isTyping ? "replaceState" : "pushState");
};
form.onsubmit = (event) => event.preventDefault();

// A link leads either to a section, which is no change of state, or to a whole new state.
document.onclick = (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const place = link.hash.slice(1);
  let target = document.getElementById(place);
  if (!target) {
    go(Object.fromEntries(new URLSearchParams(place)));
    target = $(place ? "#product" : "header");
  }
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
};

for (const event of ["pageshow", "popstate", "resize"]) addEventListener(event, show);
