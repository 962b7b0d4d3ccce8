// Saves the table's rows as CSV. `data.csv` gives each column's field, and for a side, which text.

const textsOfProduct = {
  code: ({ code }) => code,
  label: ({ name, code, sharesName }) => (sharesName ? `${name} (${code})` : name),
};

function savedValue(row, [field, text]) {
  if (field === "segment") return data.segments[row.segment].name;
  return text ? row[field].map(textsOfProduct[text]).join(" + ") : row[field];
}

// A spreadsheet would run some texts, so they get an apostrophe, as in sql/results/export.sql.
function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(value) && !/^-\d+(\.\d+)?$/.test(value);
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

$("#save").onclick = () => {
  const sources = Object.values(data.csv).map((source) => source.split("."));
  const records = tableRows.map((row) => sources.map((source) => savedValue(row, source)));
  const lines = [Object.keys(data.csv), ...records].map((values) => `${values.map(csvField).join(",")}\r\n`);
  // Excel needs the byte order mark to read UTF-8.
  const file = new Blob(["\ufeff", lines.join("")], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: `${data.main}.csv` }).click();
};
