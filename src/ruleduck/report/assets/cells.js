// Writes rows into any table, whose headings say what each column holds.
// Users' text enters the page only as text nodes.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const isolated = (text) => make("bdi", {}, text);
const tag = (text) => make("span", { className: "tag" }, isolated(text));
const between = (parts, separator) => parts.flatMap((part, at) => (at ? [separator, part] : [part]));

const hrefOf = ({ code }) => `#${new URLSearchParams({ product: code })}`;
const codeOf = ({ name, code }) => (code === name ? [] : [isolated(code)]);
const basketsOf = ({ count }) => (count ? [`${whole(count)} basket${count > 1 ? "s" : ""}`] : []);

function linkTo(product) {
  const link = make("a", { href: hrefOf(product) }, isolated(product.name));
  if (product.sharesName) link.append(" (", isolated(product.code), ")");
  return link;
}

// Numbers are written as in words.py.
const fixed = (x, n) => x.toLocaleString("en", { minimumFractionDigits: n, maximumFractionDigits: n });
const whole = (x) => fixed(Math.round(x) + 0, 0); // Adding 0 turns -0 into 0.
const twoDigits = (x) => `${Number(x.toPrecision(2))}`;

function percent(share) {
  if (share > 0 && share < 0.001) return `${twoDigits(100 * share)}%`;
  const isClose = (share > 0 && share < 0.1) || (share > 0.99 && share < 1);
  return `${isClose ? fixed(100 * Math.min(share, 0.999), 1) : whole(100 * share)}%`;
}

function times(lift) {
  if (lift < 9.995) return `${fixed(lift, 2)}×`;
  return `${fixed(lift, lift < 100 ? 1 : 0)}×`;
}

function expected(count) {
  if (count >= 10) return whole(count);
  return count >= 0.01 ? twoDigits(count) : "under 0.01";
}

// The largest share fills its bar, as a best seller's partners would otherwise have none to see.
function meter(confidence, row, rows) {
  const largest = Math.max(...rows.flatMap((each) => [each.confidence, each.consequent_support]));
  const length = (share) => `${(100 * share) / largest}%`;
  const often = make("i", { style: `width:${length(confidence)}` });
  const usually = make("u", { style: `left:${length(row.consequent_support)}` });
  const bar = make("span", { className: "bar" }, often, usually);
  return make("div", { className: "meter" }, bar, make("b", {}, percent(confidence)));
}

// A heading's `data-format` names one of these. A column of products has none.
const formats = {
  whole,
  percent,
  times,
  expected,
  meter,
  decimal: (x) => fixed(x, 2),
  money: (x) => (Math.abs(x) < 100 ? fixed(x, 2) : whole(x)),
  words: (text) => data.words[text] ?? text,
};

function cell(heading, row, rows) {
  const { field, format } = heading.dataset;
  const td = make("td", { className: heading.className });
  if (format) {
    td.dataset.label = heading.textContent.toLowerCase();
    if (row[field] !== null) td.append(formats[format](row[field], row, rows));
  } else {
    td.append(...between(row[field].map(linkTo), " + "));
  }
  if (field === "right") {
    if (data.segments[row.segment].tag) td.append(" ", tag(data.segments[row.segment].tag));
    if (row.is_finding === false) td.append(" ", tag("may be chance"));
  }
  return td;
}

function fill(table, rows) {
  const headings = $$("th", table);
  const line = (row) => make("tr", {}, ...headings.map((heading) => cell(heading, row, rows)));
  table.hidden = !rows.length;
  table.tBodies[0].replaceChildren(...rows.map(line));
}
