/**
 * A share from 0 to 1, as `percent` in wording.py writes it: nothing is rounded to 0% or to 100%.
 * @param {number} share
 */
export function percent(share, decimals = 0) {
  const step = 0.01 / 10 ** decimals;
  const text = (/** @type {number} */ value) => `${(100 * value).toFixed(decimals)}%`;
  if (0 < share && share < step) return `<${text(step)}`;
  if (1 - step < share && share < 1) return `>${text(1 - step)}`;
  return text(share);
}
