// Shows the chosen product: what is known of it, and a card for each listing.

const ROWS_OF_A_CARD = 10;

function turned(rule) {
  const { left, right, antecedent_count, consequent_count } = rule;
  const counts = { antecedent_count: consequent_count, consequent_count: antecedent_count };
  return measured({ ...rule, ...counts, left: right, right: left });
}

// A finding in either direction speaks for a pair. The one that starts at the product is preferred.
function partnersOf(product) {
  const pairs = listings.rules.filter((rule) => rule.is_finding && rule.left.length + rule.right.length === 2);
  const from = pairs.filter((pair) => pair.left[0] === product);
  const towards = pairs.filter((pair) => pair.right[0] === product).map(turned);
  const byPartner = new Map([...towards, ...from].map((pair) => [`${pair.segment} ${pair.right[0].number}`, pair]));
  const partners = [...byPartner.values()].filter((pair) => !data.contexts.includes(pair.right[0].code));
  return partners.sort((one, other) => other.extra - one.extra);
}

function showFacts(product) {
  const family = data.families.find((numbers) => numbers.includes(product.number)) ?? [];
  const relatives = family.map((number) => products[number]).filter((each) => each !== product);
  const facts = {
    code: codeOf(product),
    baskets: basketsOf(product),
    categories: between(product.categories.filter(Boolean).map(isolated), " › "),
    family: between(relatives.map(linkTo), " "),
  };
  for (const [name, parts] of Object.entries(facts)) {
    $(`[data-fact=${name}]`).hidden = !parts.length;
    $(`[data-fact=${name}] span`).replaceChildren(...parts);
  }
}

function showCard(card, product) {
  const name = card.dataset.card;
  const rows = name === "rules" ? partnersOf(product) : listings[name].filter((row) => row.left[0] === product);
  const shown = name === data.main ? rows.slice(0, ROWS_OF_A_CARD) : rows;
  fill($("table", card), shown);
  $(".none", card).hidden = rows.length > 0;
  $(".rest", card).hidden = shown.length === rows.length;
  $(".rest", card).textContent = `The first ${shown.length} of ${whole(rows.length)}. The table below has all.`;
}

views.push((state) => {
  const product = chosenProduct(state);
  $("#unknown-product").hidden = Boolean(product);
  $("#known-product").hidden = !product;
  if (!product) return;
  $("#product h2").replaceChildren(isolated(product.name));
  $("#product").classList.toggle("is-rare", product.number >= data.products.n_frequent);
  showFacts(product);
  for (const card of $$("[data-card]")) showCard(card, product);
});
