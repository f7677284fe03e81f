/** A bar chart in plain elements. */

import { h } from "../base/dom.mjs";

/** @typedef {{name: string, size: number, reading: string}} Bar */

const MAX_NAMES = 12;

/**
 * @param {Bar[]} bars
 * @param {string} caption Shown under the chart, except while a bar's own reading is.
 * @param {[low: number, high: number]} [band] A range of sizes to shade.
 */
export function barChart(bars, caption, band) {
  const top = Math.max(...bars.map(({ size }) => size), band?.[1] ?? 0);
  const reading = h("figcaption", {}, caption);
  const stride =
    Math.ceil(bars.length / MAX_NAMES) * (bars.some(({ name }) => name.length > 3) ? 2 : 1);
  const columns = bars.map((bar, index) => {
    const column = h("div", { class: "rs-bar" }, index % stride === 0 && h("span", {}, bar.name));
    column.style.setProperty("--rs-size", `${bar.size / top}`);
    return column;
  });
  const plot = h(
    "div",
    { class: "rs-plot", role: "img", "aria-label": bars.map((bar) => bar.reading).join(". ") },
    columns,
  );
  // An unseen slider over the bars lets the keyboard pick one.
  const slider = h("input", {
    type: "range",
    max: bars.length - 1,
    value: 0,
    "aria-label": caption,
  });

  /** @param {number} [chosen] */
  function read(chosen = -1) {
    reading.textContent = bars[chosen]?.reading ?? caption;
    slider.ariaValueText = bars[slider.valueAsNumber].reading;
    columns.forEach((column, index) => column.classList.toggle("rs-read", index === chosen));
  }

  /** @param {PointerEvent} event */
  function point({ clientX }) {
    const { left, width } = plot.getBoundingClientRect();
    read(Math.floor(((clientX - left) / width) * bars.length));
  }

  plot.onpointerdown = plot.onpointermove = point;
  // A finger leaves as it lifts, and its reading must outlast that.
  plot.onpointerleave = ({ pointerType }) => pointerType === "mouse" && read();
  slider.onfocus = slider.oninput = (event) => {
    event.stopPropagation();
    read(slider.valueAsNumber);
  };
  slider.onblur = () => read();
  plot.style.setProperty("--rs-low", `${(band?.[0] ?? 0) / top}`);
  plot.style.setProperty("--rs-high", `${(band?.[1] ?? 0) / top}`);
  return h("figure", { class: "rs-chart" }, slider, plot, reading);
}
