// Formats times, counts and size changes for the editor and for the HTML trace.

/** @param {number} nanos */
export function duration(nanos) {
  const [unit, size] =
    nanos < 999_500 ? ["µs", 1e3] : nanos < 999_500_000 ? ["ms", 1e6] : ["s", 1e9];
  const amount = nanos / size;
  return `${amount.toFixed(amount < 9.95 ? 1 : 0)} ${unit}`;
}

/** @param {number} amount */
export function signed(amount) {
  return `${amount < 0 ? "−" : "+"}${Math.abs(amount).toLocaleString("en")}`;
}

/** @param {number} amount @param {string} noun */
export function count(amount, noun) {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {string} text @param {number} length */
export function shorten(text, length) {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}
