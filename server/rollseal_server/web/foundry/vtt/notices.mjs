/** Windows for what a session must tell its user: its alerts, and that a roll is kept waiting. */

import { h } from "../../elements/base/dom.mjs";
import { actionButton } from "../../elements/base/feedback.mjs";
import { text } from "../../elements/base/words.mjs";
import { LoneWindow } from "./windows.mjs";

const alerting = new LoneWindow("Window.alerts");

/**
 * @param {import("../../elements/session/session.mjs").Session} session
 * @param {AbortSignal} signal
 */
export function showNotices(session, signal) {
  const { alerts, rolling } = session;
  const waiting = new LoneWindow("Window.waiting");

  function showAlerts() {
    if (alerts.element.hasChildNodes()) alerting.open(alerts.element);
    else alerting.close();
  }
  const observer = new MutationObserver(showAlerts);
  observer.observe(alerts.element, { childList: true });
  // This session has the last one's alarms too.
  alerting.close();
  showAlerts();

  function showWait() {
    if (!rolling.isSlow) return waiting.close();
    const giveUp = actionButton(text("Roller.giveUp"), () => rolling.giveUp());
    waiting.open(h("div", { class: "rs-stack" }, h("p", {}, text("Roller.waiting")), giveUp));
  }
  session.on("change", showWait, signal);

  // An alert stays until the next session. Why the session ended is the connection's to say.
  signal.addEventListener("abort", () => (observer.disconnect(), waiting.close()));
}
