// Finds a product by its name or code. Each match is a link to its address.

const MOST_MATCHES = 50;
const picker = $("#picker");
const matchList = $("#matches");

function matching(typed) {
  const text = folded(typed);
  const words = text.split(/[ ()]+/);
  const byCode = [], exact = [], starting = [], others = [];
  for (const product of products) {
    const name = product.foldedName;
    const code = product.code.toLowerCase();
    if (product.code === typed.trim()) byCode.push(product);
    else if (name === text || code === text) exact.push(product);
    else if (name.startsWith(text)) starting.push(product);
    else if (words.every((word) => name.includes(word) || code.includes(word))) others.push(product);
  }
  return byCode.concat(exact, starting, others);
}

function choice(product) {
  const about = make("small", {}, ...between([...codeOf(product), ...basketsOf(product)], " · "));
  return make("li", {}, make("a", { href: hrefOf(product) }, isolated(product.name), about));
}

picker.oninput = picker.onfocus = () => {
  const matches = matching(picker.value);
  $("ul", matchList).replaceChildren(...matches.slice(0, MOST_MATCHES).map(choice));
  $("#no-match").hidden = matches.length > 0;
  $("#more-matches").hidden = matches.length <= MOST_MATCHES;
  $("#more-matches").textContent = `The first ${MOST_MATCHES} of ${whole(matches.length)}. Type to narrow them.`;
};

picker.parentElement.onkeydown = (event) => {
  const links = $$("a", matchList);
  const stops = [picker, ...links];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === picker && !event.isComposing) links[0]?.click();
  else if (event.key === "Escape") event.target.blur();
  else return;
  event.preventDefault();
};

// The list is open while the focus is in it, and Safari gives a clicked link none.
matchList.onmousedown = (event) => event.preventDefault();
matchList.onclick = () => (picker.value = "");
