/** A double tap, or a key that is held down, does once what can't be undone. */

const DOUBLE_TAP_MS = 500;
const THUMB_PX = 40;

/** @type {MouseEvent | null} A key's press comes as a click too, always at the same place. */
let latest = null;
/** When it was made, or when the work that it asked for last ended. */
let latestAt = -Infinity;
/** @type {MouseEvent | null} Another like it is ignored, whatever has moved under it since. */
let spent = null;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {HTMLElement} element */
export function guardTaps(element) {
  element.addEventListener("click", noteClick, { capture: true });
  element.addEventListener("input", () => (spent = null), { capture: true });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") spent = null;
    else if (event.repeat && event.key === "Enter") event.preventDefault();
  });
}

/**
 * Do what the latest press asked for. The page changes as the work ends, so a press that repeats
 * it is ignored just after that, as well as just after the press itself.
 * @template T
 * @param {() => Promise<T>} work
 */
export function once(work) {
  // No press asked for this: a macro did, or a reload.
  if (performance.now() - latestAt > DOUBLE_TAP_MS) return work();
  const press = latest;
  ignoreLike(press);
  return work().finally(() => {
    if (press !== latest) return;
    latestAt = performance.now();
    ignoreLike(press);
  });
}

/** @param {MouseEvent | null} press */
function ignoreLike(press) {
  spent = press;
  clearTimeout(timer);
  timer = setTimeout(() => (spent = null), DOUBLE_TAP_MS);
}

/** @param {MouseEvent} event */
function noteClick(event) {
  const { clientX, clientY, target } = event;
  if (spent && Math.hypot(clientX - spent.clientX, clientY - spent.clientY) <= THUMB_PX) {
    event.preventDefault();
    event.stopPropagation();
  } else if (!(/** @type {Element} */ (target).closest("[aria-busy]"))) {
    [latest, latestAt] = [event, performance.now()];
  }
}
