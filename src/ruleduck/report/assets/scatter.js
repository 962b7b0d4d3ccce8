// Draws the table's rows and no others, so a dot can only be one of those.

const MOST_DOTS = 1000;
// Drawing would hold up typing, so it waits for a pause of so many milliseconds.
const PAUSE = 250;
const scatter = $("#scatter .canvas");
let drawing;

// Keeps the first row in each cell of a grid, which is about as fine as a dot.
function thinned(rows) {
  const byCell = new Map();
  for (const row of rows) {
    const key = `${Math.round(16 * Math.log(row.support))} ${Math.round(50 * row.confidence)}`;
    if (!byCell.has(key)) byCell.set(key, row);
  }
  return [...byCell.values()];
}

async function drawDots() {
  const rows = tableRows.length > MOST_DOTS ? thinned(tableRows) : tableRows;
  const [style] = data.scatter.data;
  const dots = {
    ...style,
    x: rows.map((row) => row.support),
    y: rows.map((row) => row.confidence),
    marker: { ...style.marker, color: rows.map((row) => Math.log2(row.lift)) },
  };
  await draw(scatter, [dots], data.scatter.layout);
  scatter.removeAllListeners("plotly_hover");
  scatter.on("plotly_hover", ({ points }) => fill($("#pointed"), [rows[points[0].pointIndex]]));
  scatter.ariaBusy = null;
}

views.push(() => {
  $("#scatter .crowded").hidden = tableRows.length <= MOST_DOTS;
  fill($("#pointed"), []);
  scatter.ariaBusy = true;
  clearTimeout(drawing);
  drawing = setTimeout(drawDots, PAUSE);
});
