// The page's products, and the rows of its rules, offers or substitutes. packing.py packs them.

// Case, accents and spacing count for nothing when names are searched or sorted.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").trim().toLowerCase();
const foldedNames = data.products.names.map(folded);

const products = data.products.rows.map(([code, name, sharesName, count, path], number) => ({
  number,
  code,
  count,
  sharesName,
  name: data.products.names[name],
  foldedName: foldedNames[name],
  categories: data.products.paths[path],
}));

const chosenProduct = (state) => products.find((product) => product.code === state.product);

function unpacked({ fields, groups }) {
  const side = (numbers) => numbers.map((number) => products[number]);
  return groups.flatMap(([segment, lefts, packedRows]) => {
    const rows = packedRows.map(([right, ...values]) => {
      const figures = Object.fromEntries(fields.map((field, at) => [field, values[at]]));
      return { segment, right: side(right), ...figures };
    });
    return lefts.map(side).flatMap((left) => rows.map((row) => ({ left, left_count: left[0].count, ...row })));
  });
}

function measured(rule) {
  const { count, antecedent_count, consequent_count, expected_count, revenue } = rule;
  const { n_baskets } = data.segments[rule.segment];
  return Object.assign(rule, {
    support: count / n_baskets,
    confidence: count / antecedent_count,
    consequent_support: consequent_count / n_baskets,
    lift: (count * n_baskets) / (antecedent_count * consequent_count),
    extra: count - expected_count,
    extra_revenue: (revenue * (count - expected_count)) / count,
  });
}

const listings = Object.fromEntries(Object.entries(data.listings).map(([name, each]) => [name, unpacked(each)]));
listings.rules?.forEach(measured);
