// Type-ahead over the labels' names, groups, definitions and examples.

// Case, accents and the underscores in names such as card_arrival make no difference.
const fold = (text) =>
  text.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase().replace(/[\s_\-/.]+/g, " ").trim();

export function index(labels) {
  return labels.map((label) => ({
    label,
    name: ` ${fold(label.name)}`,
    everything: ` ${fold([label.name, label.group, label.definition, ...label.examples].join(" "))}`,
  }));
}

// The labels that have every word of the query, best match first.
export function search(entries, query) {
  const phrase = ` ${fold(query)}`;
  const words = phrase.trim().split(" ");
  const startsWords = (text) => words.every((word) => text.includes(` ${word}`));
  const hasWords = (text) => words.every((word) => text.includes(word));
  const tests = [
    ({ name }) => name === phrase,
    ({ name }) => name.startsWith(phrase),
    ({ name }) => startsWords(name),
    ({ name }) => hasWords(name),
    ({ everything }) => startsWords(everything),
    () => true,
  ];
  const tiers = tests.map(() => []);
  for (const entry of entries) {
    if (hasWords(entry.everything)) tiers[tests.findIndex((test) => test(entry))].push(entry.label);
  }
  return tiers.flat();
}
