/** Cards in flight. With reduced motion they are simply where they belong. */

const still = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {Element} card
 * @param {DOMRect} other
 */
function offsetTo(card, other) {
  const own = card.getBoundingClientRect();
  const x = other.x + other.width / 2 - (own.x + own.width / 2);
  return `${x}px ${other.y + other.height / 2 - (own.y + own.height / 2)}px`;
}

/**
 * @param {Element} card already in its place
 * @param {DOMRect} from
 */
export function flyIn(card, from) {
  if (still.matches) return;
  const scale = from.width / card.getBoundingClientRect().width;
  const start = { offset: 0, translate: offsetTo(card, from), scale, rotate: "0deg" };
  card.animate([start], { duration: 260, easing: "ease-out" });
}

/**
 * @param {Element[]} cards
 * @param {DOMRect} to
 * @param {number} duration
 */
export async function sweep(cards, to, duration) {
  if (still.matches || document.hidden) return;
  const flights = cards.map((card) => {
    const end = { translate: offsetTo(card, to), scale: 0.2, opacity: 0.2 };
    return card.animate([end], { duration, easing: "ease-in", fill: "forwards" }).finished;
  });
  await Promise.allSettled(flights);
}

/** @param {Element[]} cards */
export function dealOut(cards) {
  if (still.matches) return;
  cards.forEach((card, place) => {
    const start = { offset: 0, transform: "translateY(-30vh) scale(0.5)", opacity: 0 };
    card.animate([start], {
      duration: 240,
      delay: place * 28,
      easing: "ease-out",
      fill: "backwards",
    });
  });
}
