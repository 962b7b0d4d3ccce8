// Sorts and filters the page's own listing, and says what was asked for.

const ROWS_AT_FIRST = 15;
const ROWS_AT_A_TIME = 100;
const table = $("#table");
// All the rows that pass the filters, in order. The table shows the first of them.
let tableRows = [];

// An order is the name of a field, after a minus sign if it falls.
const fieldOf = (order) => order.replace(/^-/, "");
const rowsByOrder = new Map();

function rowsIn(order) {
  if (!rowsByOrder.has(order)) {
    const field = fieldOf(order);
    const sign = order === field ? 1 : -1;
    const rows = listings[data.main];
    const keys = rows.map((row) => (Array.isArray(row[field]) ? row[field][0].foldedName : row[field] ?? -Infinity));
    const places = [...keys.keys()].sort((a, b) => (keys[a] === keys[b] ? 0 : keys[a] > keys[b] ? sign : -sign));
    rowsByOrder.set(order, places.map((place) => rows[place]));
  }
  return rowsByOrder.get(order);
}

function showOrder(order) {
  for (const heading of $$("th", table)) {
    const { field, format } = heading.dataset;
    heading.ariaSort = { [field]: "ascending", [`-${field}`]: "descending" }[order] ?? null;
    const [first, second] = format ? [`-${field}`, field] : [field, `-${field}`]; // Figures fall first.
    $("button", heading).onclick = () => go({ ...address(), sort: order === first ? second : first, rows: "" });
  }
}

// Each of these makes a test for a row.

function hasProduct(product, side) {
  if (side) return (row) => row[side].includes(product);
  return (row) => row.left.includes(product) || row.right.includes(product);
}

function isIn(side, category) {
  const { levels } = data.products;
  const level = levels.findIndex((name) => category.startsWith(`${name}=`));
  const value = category.slice(levels[level].length + 1);
  return (row) => row[side].every((product) => product.categories[level] === value);
}

function isAcross(levelName) {
  const level = data.products.levels.indexOf(levelName);
  const differ = (one, other) => one && other && one !== other;
  return ({ left, right }) =>
    left.every((one) => right.every((other) => differ(one.categories[level], other.categories[level])));
}

const isAtLeast = (field, least) => (row) => row[field] >= least;

function testsOf(state) {
  const tests = [];
  if (state.product) tests.push(hasProduct(chosenProduct(state), state.side));
  if (state.left_in) tests.push(isIn("left", state.left_in));
  if (state.right_in) tests.push(isIn("right", state.right_in));
  if (state.across) tests.push(isAcross(state.across));
  if (state.segment) tests.push((row) => data.segments[row.segment].tag === state.segment);
  if (state.count) tests.push(isAtLeast("count", Number(state.count)));
  // Dividing may leave a last digit that would shut out a rule at just that confidence.
  if (state.confidence) tests.push(isAtLeast("confidence", Number((state.confidence / 100).toPrecision(12))));
  if (state.lift) tests.push(isAtLeast("lift", Number(state.lift)));
  if (state.show === "") tests.push((row) => row.is_finding);
  return tests;
}

// The filters in words, and as options for the command that reads the store.
function showAsked(state) {
  const filters = $$("#filters [name]").filter(({ name, value }) => value && (state.product || name !== "side"));
  const inWords = (filter) => `${filter.labels[0].firstChild.data}: ${filter.selectedOptions?.[0].text ?? filter.value}`;
  $("#asked").hidden = !filters.length;
  $("#asked span").textContent = filters.map(inWords).join(" · ");

  const forShell = (text) => (/^[\w.%=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const options = [];
  if (state.product) {
    const flag = { left: "--antecedent", right: "--consequent" }[state.side] ?? "--containing";
    options.push(` ${flag} ${forShell(state.product)}`);
  }
  for (const { dataset: { flag, unit = "" }, value, selectedOptions } of filters) {
    const isUnnamed = selectedOptions?.[0].hasAttribute("data-unnamed");
    if (flag && !isUnnamed) options.push(` ${flag} ${forShell(value + unit)}`);
  }
  $("#options")?.replaceChildren(options.join(""));
}

views.push((state) => {
  const canSort = state.sort && $$("th", table).some((heading) => heading.dataset.field === fieldOf(state.sort));
  const order = canSort ? state.sort : table.dataset.sort;
  tableRows = testsOf(state).reduce((rows, test) => rows.filter(test), rowsIn(order));
  const shown = tableRows.slice(0, Math.max(Number(state.rows) || 0, ROWS_AT_FIRST));
  const nRows = tableRows.length;
  fill(table, shown);
  showOrder(order);
  showAsked(state);
  $("#result").textContent = nRows ? `Showing ${whole(shown.length)} of ${whole(nRows)}.` : "Nothing matches.";
  $("#more").hidden = shown.length === nRows;
  $("#save").hidden = !nRows;
  $("#save").textContent = nRows > 1 ? `Save all ${whole(nRows)} as CSV` : "Save as CSV";
});

// These two buttons may hide when they are pressed, so each passes the focus on.

$("#clear").onclick = () => {
  const { product, sort } = address();
  go({ product, sort });
  $("#save").focus();
};

$("#more").onclick = () => {
  const { rows } = table.tBodies[0];
  const nShown = rows.length;
  go({ ...address(), rows: nShown + ROWS_AT_A_TIME }, "replaceState");
  $("a", rows[nShown]).focus();
};
