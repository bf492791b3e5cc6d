"use strict";
// The address after "#" says what is shown, so Back, Forward and bookmarks work.
// Reviews reach the document only as text nodes.

const BATCH = 50;
const LARGE_BATCH = 1000; // Drawing many more at once would freeze the page.
const CONTEXT = 120;
const $ = (selector, within = document) => within.querySelector(selector);
const names = JSON.parse($("#names-data").textContent);
const views = { counts: $("#counts"), quotes: $("#quotes-view"), review: $("#review-view") };
const form = $("form");
const list = $(".reviews");
const commas = (count) => count.toLocaleString("en");
const counted = (count) => `${commas(count)} review${count === 1 ? "" : "s"}`;
const language = (code) => new Intl.DisplayNames("en", { type: "language" }).of(code);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

// The reviews

let unpacked;
const allReviews = () => (unpacked ??= JSON.parse($("#reviews-data").textContent).map(unpack));

function unpack([number, id, text, cells, groups, otherLanguage, packed]) {
  const verdicts = packed.map(([theme, polarity, doubtful, quote, cut, aspect, ...opinions]) => (
    { theme, polarity: names.polarities[polarity], doubtful, quote, cut, aspect, opinions }));
  const outcome = verdicts.length ? "verdicts" : otherLanguage ? "not-english" : "nothing";
  return { number, id, text, cells, groups, otherLanguage, verdicts, outcome };
}

// Offsets count whole characters, and a JavaScript string counts an emoji as two.
const lettersOf = (review) => (/[\ud800-\udfff]/.test(review.text) ? [...review.text] : review.text);
const slice = (letters, start, end) => [].concat(letters.slice(start, end)).join("");

// Filtering

function readFilters(query) {
  const groups = [...form.querySelectorAll("[name^=by]")].map(({ name }) => {
    const [first, last = first] = (query.get(name) || "0-Infinity").split("-").map(Number);
    return [first, last];
  });
  const words = (query.get("search") || "").match(/"[^"]+"|[^\s"]+/g) || [];
  const patterns = words.map((word) => word.replaceAll('"', "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['’]/g, "['’]").replace(/\s+/g, "\\s+"));
  const [theme, show, sure] = ["theme", "show", "sure"].map((name) => query.get(name) || "");
  return {
    theme, show, sure, groups,
    words: patterns.map((pattern) => new RegExp(pattern, "i")),
    anyWord: patterns.length ? new RegExp(`(${patterns.join("|")})`, "i") : null,
  };
}

// The review with those of its verdicts that pass, or nothing if it does not pass.
function match(review, { theme, show, sure, groups, words }) {
  if (groups.some(([first, last], by) => !(first <= review.groups[by] && review.groups[by] <= last))) return [];
  const verdicts = review.verdicts.filter((verdict) => (!theme || verdict.theme === Number(theme))
    && (!show || verdict.polarity === show) && (!sure || !verdict.doubtful === (sure === "yes")));
  if (!verdicts.length && (theme || sure || (show && show !== review.outcome))) return [];
  const has = (word) => word.test(review.text) || word.test(review.id) || Object.values(review.cells).some((cell) => word.test(cell));
  return words.every(has) ? [{ review, verdicts }] : [];
}

// Drawing

function withHits(text, anyWord) {
  if (!anyWord) return [text];
  return text.split(anyWord).map((piece, place) => (place % 2 ? element("span", { className: "hit" }, piece) : piece));
}

// A stretch of a review, with its aspects in bold and its opinions marked. They may overlap.
function marked(letters, [start, end], verdicts, anyWord) {
  const spans = verdicts.flatMap(({ opinions }) => opinions.map(([from, to, tone]) => [[from, to], "mark", names.polarities[tone]]))
    .concat(verdicts.filter(({ aspect }) => aspect).map(({ aspect, polarity }) => [aspect, "b", polarity]));
  const bounds = [...new Set([start, end, ...spans.flatMap(([span]) => span)])].sort((a, b) => a - b);
  return bounds.slice(1).flatMap((right, place) => {
    const words = withHits(slice(letters, bounds[place], right), anyWord);
    const [, tag, className] = spans.find(([[from, to]]) => from < right && right <= to) || [];
    return tag ? element(tag, { className }, words) : words;
  });
}

function tags(verdicts, tag) {
  const kinds = new Map();
  for (const verdict of verdicts) {
    const kind = `#quotes?theme=${verdict.theme}&show=${verdict.polarity}`;
    if (!kinds.has(kind) || !verdict.doubtful) kinds.set(kind, verdict);
  }
  return [...kinds].map(([href, { theme, polarity, doubtful }]) => element(
    tag, { className: `tag ${polarity}${doubtful ? " doubtful" : ""}`, href },
    `${names.verdicts[polarity]} · `, element("bdi", {}, names.themes[theme]), doubtful && element("em", {}, " · doubtful")));
}

// Verdicts in the same sentence share a quote.
function quotes(review, verdicts, anyWord, tag) {
  const letters = lettersOf(review);
  const shared = new Map();
  for (const verdict of verdicts) shared.set(`${verdict.quote}`, [...shared.get(`${verdict.quote}`) || [], verdict]);
  return [...shared.values()].map((same) => {
    const { quote, cut } = same[0];
    const words = marked(letters, quote, same, anyWord);
    return element("div", { className: "quote" },
      element("blockquote", { dir: "auto" }, cut & 1 && "…", words, cut & 2 && "…"), element("p", {}, tags(same, tag)));
  });
}

function excerpt({ text }, anyWord) {
  const start = Math.max(0, (anyWord ? text.search(anyWord) : 0) - CONTEXT);
  const end = start + 3 * CONTEXT;
  const words = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return element("blockquote", { dir: "auto" }, start && "…", text.trim() ? withHits(words, anyWord) : "(empty)", end < text.length && "…");
}

function outcomeTag({ outcome, otherLanguage }) {
  const words = otherLanguage ? `Not English · ${language(otherLanguage)}` : "Gave nothing";
  return outcome !== "verdicts" && element("p", {}, element("span", { className: "tag neutral" }, words));
}

function listed({ review, verdicts }, { anyWord }) {
  const letters = lettersOf(review);
  const hits = verdicts.filter(({ quote }) => anyWord?.test(slice(letters, ...quote)));
  const unquoted = !verdicts.length || (!hits.length && anyWord?.test(review.text));
  const groups = review.groups.map((place, by) => element("bdi", {}, `${names.by[by].column}: ${names.by[by].groups[place]}`));
  return element("li", { className: "card" },
    quotes(review, hits.length ? hits : verdicts, anyWord, "span"), unquoted && excerpt(review, anyWord), outcomeTag(review),
    element("footer", {}, groups, element("a", { href: `#review?number=${review.number}`, ariaLabel: `Whole review ${review.id}` }, "Whole review")));
}

// The list of quotes

let listing = { address: null };

function showMore(most) {
  const { found, filters } = listing;
  const from = list.children.length;
  for (const each of found.slice(from, from + most)) list.append(listed(each, filters));
  $(".more").hidden = list.children.length === found.length;
  $("[value=many]").textContent = found.length - list.children.length > LARGE_BATCH ? `Show ${commas(LARGE_BATCH)} more` : "Show all";
  const shown = $(".more").hidden ? "" : ` The first ${commas(list.children.length)} are shown.`;
  $("[role=status]").textContent = listing.status + shown;
  return list.children[from];
}

function status(count, query, { theme, show }) {
  if (names.held === names.total) return count ? `${counted(count)}.` : "No review matches.";
  const exact = [...query.keys()].every((name) => ["theme", "show"].includes(name)) && names.counts[`${theme}/${show}`];
  if (exact === count) return `${counted(count)}.`;
  if (exact) return `${counted(exact)}: ${commas(count)} are on this page, and the quotes of ${commas(exact - count)} are left out.`;
  return `${counted(count)}, among the ${commas(names.held)} of ${commas(names.total)} that this page holds.`;
}

function fillForm(query) {
  form.querySelectorAll(".run").forEach((option) => option.remove());
  for (const field of form.elements) {
    const value = query.get(field.name) || "";
    if (field.name.startsWith("by") && value.includes("-")) { // A run of periods.
      const ends = value.split("-").map((place) => names.by[field.name.slice(2)].groups[place]);
      field.append(element("option", { className: "run", value }, ends.join(" to ")));
    }
    if (field.value !== value) field.value = value;
  }
}

function drawQuotes(query) {
  if (listing.address === `${query}`) return;
  fillForm(query);
  const filters = readFilters(query);
  const found = allReviews().flatMap((review) => match(review, filters));
  const rank = ({ verdicts }) => (verdicts.length ? Number(verdicts.every(({ doubtful }) => doubtful)) : 2);
  found.sort((a, b) => rank(a) - rank(b));
  listing = { address: `${query}`, found, filters, status: status(found.length, query, filters) };
  const chosen = [...form.querySelectorAll("select")].filter(({ value }) => value).map((field) => {
    const { text } = field.selectedOptions[0];
    return field.name.startsWith("by") ? `${names.by[field.name.slice(2)].column}: ${text}` : text;
  });
  if (filters.anyWord) chosen.push(`“${query.get("search").trim()}”`);
  $("h1", views.quotes).textContent = chosen.join(" · ") || "All reviews";
  $(".clear").hidden = !chosen.length;
  list.replaceChildren();
  showMore(BATCH);
}

// One review

function drawReview(query) {
  const review = allReviews().find(({ number }) => number === Number(query.get("number")));
  $("h1", views.review).textContent = review ? `Review ${review.id}` : "This page does not hold that review";
  $(".whole").replaceChildren();
  if (!review) return;
  const letters = lettersOf(review);
  const columns = Object.entries(review.cells).map(([place, cell]) => element("div", {},
    element("dt", { dir: "auto" }, names.columns[place]), element("dd", { dir: "auto" }, cell)));
  $(".whole").append(element("div", {},
    element("div", { className: "card" },
      element("p", { className: "text", dir: "auto" }, marked(letters, [0, letters.length], review.verdicts, null)),
      outcomeTag(review), columns.length && element("dl", { className: "columns" }, columns)),
    review.verdicts.length && element("div", { className: "card" },
      element("h2", {}, "What it says, by theme"), quotes(review, review.verdicts, null, "a"))));
}

// Moving about

const places = new Map(); // Where the reader was at each step of the history.
let step = null;

function show() {
  const [, name, fields] = location.hash.match(/^#?([^?]*)\??(.*)/);
  const view = ["quotes", "review"].includes(name) ? name : "counts";
  const query = new URLSearchParams(fields);
  if (view === "quotes") drawQuotes(query);
  if (view === "review") drawReview(query);
  for (const [each, section] of Object.entries(views)) section.hidden = each !== view;
  return view === "counts" ? document.getElementById(name) : $("h1", views[view]);
}

function arrive() {
  // A step that has no state is new; one that has is being returned to.
  const from = step && Object.keys(views).find((name) => !views[name].hidden);
  if (!history.state) history.replaceState({ step: Math.random(), from }, "");
  step = history.state.step;
  const start = show();
  const place = places.get(step);
  if (place && !views.quotes.hidden) showMore(Math.max(0, place.listed - list.children.length));
  (place?.focus.isConnected ? place.focus : start)?.focus({ preventScroll: true });
  if (place || views.counts.hidden) scrollTo(0, place?.top ?? 0);
  else start?.scrollIntoView();
}

function remember() {
  places.set(step, { top: scrollY, focus: document.activeElement, listed: list.children.length });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", arrive);
document.addEventListener("click", (event) => {
  if (event.target.closest("a")) remember();
  const from = history.state?.from;
  if (event.target.closest(".back") && (views.review.hidden ? from === "counts" : from)) {
    event.preventDefault();
    history.back();
  }
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  // Reviews without a verdict have no theme and no certainty.
  const { theme, show: kind, sure } = form.elements;
  if (kind.value && !names.polarities.includes(kind.value)) {
    if (target === kind) theme.value = sure.value = "";
    else if (target === theme || target === sure) kind.value = "";
  }
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(history.state, "", `#quotes?${query}`);
  drawQuotes(query);
});
$(".more").addEventListener("click", ({ target: { value } }) => {
  if (value) $("a", showMore(value === "many" ? LARGE_BATCH : BATCH)).focus({ preventScroll: true });
});

// The arrow keys move within a table, so a comparison needs only one stop for Tab.
for (const table of document.querySelectorAll("[data-arrows]")) {
  if (!table.matches(".chart")) table.querySelectorAll("a").forEach((link, place) => { link.tabIndex = place ? -1 : 0; });
  table.addEventListener("keydown", (event) => {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const cell = event.target.closest("td, th");
    if (!move || !cell || event.altKey || event.metaKey) return;
    event.preventDefault();
    table.rows[cell.parentNode.rowIndex + move[0]]?.cells[cell.cellIndex + move[1]]?.querySelector("a")?.focus();
  });
}
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !views.review.hidden) $(".back", views.review).click();
});

for (const code of document.querySelectorAll("[data-language]")) code.textContent = language(code.textContent);
arrive();
