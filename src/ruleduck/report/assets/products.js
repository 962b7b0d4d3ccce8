// The picker, the chosen product and the table, on a page of rules, offers or substitutes.
// listings.py packs the data. Users' text enters the page only as text nodes.
"use strict";

const ROWS_AT_FIRST = 15, ROWS_AT_A_TIME = 100, ROWS_OF_A_CARD = 10, MOST_MATCHES = 50, MOST_DOTS = 1000;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Numbers are written as in words.py. A heading's `data-format` names one of these.
const fixed = (x, n) => x.toLocaleString("en", { minimumFractionDigits: n, maximumFractionDigits: n });
const whole = (x) => fixed(Math.round(x) + 0, 0);
const formats = {
  whole,
  decimal: (x) => fixed(x, 2),
  money: (x) => (Math.abs(x) < 100 ? fixed(x, 2) : whole(x)),
  times: (x) => `${fixed(x, x < 9.995 ? 2 : x < 100 ? 1 : 0)}×`,
  expected: (x) => (x >= 10 ? whole(x) : x >= 0.01 ? `${Number(x.toPrecision(2))}` : "under 0.01"),
  percent(x) {
    if (x > 0 && x < 0.001) return `${Number((100 * x).toPrecision(2))}%`;
    const isClose = (x > 0 && x < 0.1) || (x > 0.99 && x < 1);
    return `${isClose ? fixed(100 * Math.min(x, 0.999), 1) : whole(100 * x)}%`;
  },
  meter: (x, row) => make("div", { className: "meter" },
    make("span", { className: "bar" }, make("i", { style: `width:${100 * x}%` }),
      make("u", { style: `left:${100 * row.consequent_support}%` })),
    make("b", {}, formats.percent(x))),
  words: (text) => data.words[text] ?? text,
};

// The products, and the rows of each listing.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").trim().toLowerCase();
const labels = data.products.labels.map((text) => ({ text, folded: folded(text), uses: 0 }));
const products = data.products.rows.map(([code, label, count, path], number) => {
  labels[label].uses += 1;
  return { number, code, label: labels[label], count, categories: data.products.paths[path] };
});

function measured(rule) {
  const { count, antecedent_count, consequent_count } = rule, { n_baskets } = data.segments[rule.segment];
  return Object.assign(rule, {
    support: count / n_baskets,
    confidence: count / antecedent_count,
    consequent_support: consequent_count / n_baskets,
    lift: (count * n_baskets) / (antecedent_count * consequent_count),
    extra: count - rule.expected_count,
    extra_revenue: (rule.revenue * (count - rule.expected_count)) / count,
  });
}

function unpacked({ fields, groups }) {
  const side = (numbers) => numbers.map((number) => products[number]);
  return groups.flatMap(([segment, lefts, packedRows]) => {
    const rows = packedRows.map(([right, ...values]) =>
      ({ segment, right: side(right), ...Object.fromEntries(fields.map((field, at) => [field, values[at]])) }));
    return lefts.map(side).flatMap((left) => rows.map((row) => ({ left, left_count: left[0].count, ...row })));
  });
}

const listings = Object.fromEntries(Object.entries(data.listings).map(([name, each]) => [name, unpacked(each)]));
listings.rules?.forEach(measured);

// A rule in either direction speaks for a pair, which is then turned to start at the product.
function partnersOf(product) {
  const pairs = new Map();
  for (const rule of listings.rules) {
    const { left, right, antecedent_count, consequent_count } = rule;
    if (!rule.is_finding || left.length + right.length > 2 || (left[0] !== product && right[0] !== product)) continue;
    const turned = { left: right, right: left, antecedent_count: consequent_count, consequent_count: antecedent_count };
    const pair = left[0] === product ? rule : measured({ ...rule, ...turned });
    if (data.contexts.includes(pair.right[0].code)) continue;
    const key = `${pair.segment} ${pair.right[0].number}`;
    if (pair === rule || !pairs.has(key)) pairs.set(key, pair);
  }
  return [...pairs.values()].sort((a, b) => b.extra - a.extra);
}

// Any table of rows. Its headings say what each column holds.

const isolated = (text) => make("bdi", {}, text);
const tag = (text) => make("span", { className: "tag" }, isolated(text));
const between = (parts, separator) => parts.flatMap((part, at) => (at ? [separator, part] : [part]));
const hrefOf = (product) => `#${new URLSearchParams({ product: product.code })}`;
const nameOf = ({ label, code }) => [isolated(label.text), ...(label.uses > 1 ? [" (", isolated(code), ")"] : [])];
const codeOf = ({ label, code }) => (code === label.text ? [] : [isolated(code)]);
const basketsOf = ({ count }) => (count ? [`${whole(count)} basket${count > 1 ? "s" : ""}`] : []);
const linkTo = (product) => make("a", { href: hrefOf(product) }, ...nameOf(product));

function cell(row, heading) {
  const { field, format } = heading.dataset, value = row[field];
  const td = make("td", { className: heading.className });
  if (format) {
    td.dataset.label = heading.textContent.toLowerCase();
    if (value !== null) td.append(formats[format](value, row));
  } else {
    td.append(...between(value.map(linkTo), " + "));
  }
  if (field === "right" && data.segments[row.segment].tag) td.append(" ", tag(data.segments[row.segment].tag));
  if (field === "right" && row.is_finding === false) td.append(" ", tag("may be chance"));
  return td;
}

function fill(table, rows) {
  const headings = $$("th", table);
  table.hidden = !rows.length;
  table.tBodies[0].replaceChildren(...rows.map((row) => make("tr", {}, ...headings.map((each) => cell(row, each)))));
}

// The picker.

const picker = $("#picker"), matchList = $("#matches");

function matching(typed) {
  const text = folded(typed), words = text.split(/[ ()]+/), ranks = [[], [], [], []];
  for (const product of products) {
    const name = product.label.folded, code = product.code.toLowerCase();
    if (product.code === typed.trim()) ranks[0].push(product);
    else if (name === text || code === text) ranks[1].push(product);
    else if (name.startsWith(text)) ranks[2].push(product);
    else if (words.every((word) => name.includes(word) || code.includes(word))) ranks[3].push(product);
  }
  return [].concat(...ranks);
}

picker.oninput = picker.onfocus = () => {
  const matches = matching(picker.value);
  const about = (product) => make("small", {}, ...between([...codeOf(product), ...basketsOf(product)], " · "));
  $("ul", matchList).replaceChildren(...matches.slice(0, MOST_MATCHES).map((product) =>
    make("li", {}, make("a", { href: hrefOf(product) }, isolated(product.label.text), about(product)))));
  $("#no-match").hidden = matches.length > 0;
  $("#match-status").textContent =
    matches.length > MOST_MATCHES ? `The first ${MOST_MATCHES} of ${whole(matches.length)}. Type to narrow them.` : "";
};
picker.parentElement.onkeydown = (event) => {
  const stops = [picker, ...$$("a", matchList)], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === picker && !event.isComposing) stops[1]?.click();
  else if (event.key === "Escape") event.target.blur();
  else return;
  event.preventDefault();
};
// The list is open while the focus is in it, and Safari gives a clicked link none.
matchList.onmousedown = (event) => event.preventDefault();
matchList.onclick = () => (picker.value = "");

// The chosen product.

const chosen = (state) => products.find((product) => product.code === state.product);

views.push((state) => {
  const product = chosen(state);
  $("#unknown-product").hidden = Boolean(product);
  $("#known-product").hidden = !product;
  if (!product) return;
  $("#product h2").replaceChildren(isolated(product.label.text));
  const family = data.families.find((numbers) => numbers.includes(product.number)) ?? [];
  const facts = {
    code: codeOf(product),
    baskets: basketsOf(product),
    categories: between(product.categories.filter(Boolean).map(isolated), " › "),
    family: between(family.filter((each) => each !== product.number).map((each) => linkTo(products[each])), " "),
  };
  for (const [name, parts] of Object.entries(facts)) {
    $(`[data-fact=${name}]`).hidden = !parts.length;
    $(`[data-fact=${name}] span`).replaceChildren(...parts);
  }
  $("#product").classList.toggle("is-rare", product.number >= data.products.n_frequent);
  for (const card of $$("[data-card]")) {
    const name = card.dataset.card;
    const rows = name === "rules" ? partnersOf(product) : listings[name].filter((row) => row.left[0] === product);
    const most = name === data.main ? ROWS_OF_A_CARD : rows.length; // The table below has the rest.
    fill($("table", card), rows.slice(0, most));
    $(".none", card).hidden = rows.length > 0;
    $(".rest", card).textContent = rows.length > most ? `The first ${most} of ${whole(rows.length)}. The table below has all.` : "";
  }
});

// The table.

const table = $("#table"), orders = new Map();
let matches = [];

function sorted(field, sign) {
  const keyOf = (row) => (Array.isArray(row[field]) ? row[field][0].label.folded : row[field] ?? -Infinity);
  const compare = (a, b) => sign * ((keyOf(a) > keyOf(b)) - (keyOf(a) < keyOf(b)));
  if (!orders.has(sign + field)) orders.set(sign + field, [...listings[data.main]].sort(compare));
  return orders.get(sign + field);
}

function testsOf(state) {
  const product = chosen(state), { levels } = data.products;
  const isIn = (side, category) => {
    const level = levels.findIndex((name) => category.startsWith(`${name}=`));
    const value = category.slice(levels[level].length + 1);
    return (row) => row[side].every((each) => each.categories[level] === value);
  };
  const isAcross = (level) => ({ left, right }) => left.every(({ categories: one }) =>
    right.every(({ categories: other }) => one[level] && other[level] && one[level] !== other[level]));
  const atLeast = (field, least) => (row) => row[field] >= least;
  return [
    state.product && ((row) => (state.side ? [state.side] : ["left", "right"]).some((side) => row[side].includes(product))),
    state.left_in && isIn("left", state.left_in),
    state.right_in && isIn("right", state.right_in),
    state.across && isAcross(levels.indexOf(state.across)),
    state.segment && ((row) => data.segments[row.segment].tag === state.segment),
    state.count && atLeast("count", Number(state.count)),
    state.confidence && atLeast("confidence", Number((state.confidence / 100).toPrecision(12))),
    state.lift && atLeast("lift", Number(state.lift)),
    state.show === "" && ((row) => row.is_finding),
  ].filter(Boolean);
}

function commandFor(state, filters) {
  const quoted = (text) => (/^[\w.%=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const side = { left: "--antecedent", right: "--consequent" }[state.side] ?? "--containing";
  const options = filters.filter(({ dataset }) => dataset.flag)
    .map(({ dataset, value }) => [dataset.flag, value + (dataset.unit ?? "")]);
  if (state.product) options.unshift([side, state.product]);
  return options.map(([flag, value]) => ` ${flag} ${quoted(value)}`).join("");
}

function showTable(state) {
  const headings = $$("th", table), asked = state.sort?.replace(/^-/, "");
  const sort = headings.some((each) => each.dataset.field === asked) ? state.sort : table.dataset.sort;
  const sign = sort.startsWith("-") ? -1 : 1, field = sort.replace(/^-/, "");
  for (const heading of headings) {
    const isSorted = heading.dataset.field === field, falls = isSorted ? sign > 0 : heading.dataset.format;
    heading.ariaSort = isSorted ? (sign > 0 ? "ascending" : "descending") : null;
    $("button", heading).onclick = () => go({ ...address(), sort: (falls ? "-" : "") + heading.dataset.field, rows: "" });
  }

  const tests = testsOf(state);
  matches = sorted(field, sign).filter((row) => tests.every((test) => test(row)));
  const shown = matches.slice(0, Math.max(Number(state.rows) || 0, ROWS_AT_FIRST));
  fill(table, shown);
  $("#result").textContent = matches.length ? `Showing ${whole(shown.length)} of ${whole(matches.length)}.` : "Nothing matches.";
  $("#more").hidden = shown.length === matches.length;
  $("#save").hidden = !matches.length;
  $("#save").textContent = matches.length > 1 ? `Save all ${whole(matches.length)} as CSV` : "Save as CSV";

  const filters = $$("#filters [name]").filter((each) => each.value && (state.product || each.name !== "side"));
  const inWords = filters.map((each) => `${each.labels[0].firstChild.data}: ${each.selectedOptions?.[0].text ?? each.value}`);
  $("#asked").hidden = !filters.length;
  $("#asked span").textContent = inWords.join(" · ");
  $("#options")?.replaceChildren(commandFor(state, filters));
  if ($("#scatter")) showDots();
}

// A spreadsheet would run some texts, so they get an apostrophe, as in sql/results/export.sql.
function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(value) && !/^-\d+(\.\d+)?$/.test(value);
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function save() {
  const valueOf = (row, [field, part]) => {
    if (field === "segment") return data.segments[row.segment].name;
    return part ? row[field].map((each) => (part === "code" ? each.code : each.label.text)).join(" + ") : row[field];
  };
  const sources = Object.values(data.csv).map((source) => source.split("."));
  const lines = [Object.keys(data.csv), ...matches.map((row) => sources.map((source) => valueOf(row, source)))];
  // Excel needs the byte order mark to read UTF-8.
  const file = new Blob(["\ufeff", ...lines.map((line) => `${line.map(csvField).join(",")}\r\n`)], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: `${data.main}.csv` }).click();
}

// The scatter plot has the table's rows and no others, so a dot can only be one of those.

let pause;

function showDots() {
  const spots = new Map(), isCrowded = matches.length > MOST_DOTS;
  for (const row of matches) {
    const spot = isCrowded ? 100 * Math.round(16 * Math.log(row.support)) + Math.round(50 * row.confidence) : row;
    if (!spots.has(spot)) spots.set(spot, row);
  }
  const rows = [...spots.values()], canvas = $("#scatter .canvas");
  const x = rows.map((row) => row.support), y = rows.map((row) => row.confidence);
  const marker = { ...data.scatter.data[0].marker, color: rows.map((row) => Math.log2(row.lift)) };
  $("#scatter .crowded").hidden = !isCrowded;
  fill($("#pointed"), []);
  canvas.ariaBusy = true;
  clearTimeout(pause); // Drawing would hold up typing.
  pause = setTimeout(async () => {
    const layout = { ...structuredClone(data.scatter.layout), width: canvas.clientWidth };
    await Plotly.react(canvas, [{ ...data.scatter.data[0], x, y, marker }], layout, { displayModeBar: false });
    canvas.removeAllListeners("plotly_hover");
    canvas.on("plotly_hover", ({ points }) => fill($("#pointed"), [rows[points[0].pointIndex]]));
    canvas.ariaBusy = null;
  }, 250);
}

if (table) {
  views.push(showTable);
  $("#save").onclick = save;
  $("#clear").onclick = () => {
    go({ product: address().product, sort: address().sort });
    $("#save").focus();
  };
  $("#more").onclick = () => {
    const nShown = table.tBodies[0].rows.length;
    go({ ...address(), rows: nShown + ROWS_AT_A_TIME }, "replaceState");
    $("a", table.tBodies[0].rows[nShown]).focus();
  };
}
