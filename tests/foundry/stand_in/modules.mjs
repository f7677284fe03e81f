/** The ways in which modules rework rolls, or keep them, each as a small class. */

import { Die } from "./dice.mjs";
import { Roll } from "./roll.mjs";

function retotalled(roll) {
  roll._total = roll._evaluateTotal();
  roll.resetFormula();
  return roll;
}

/** Changes a roll that is in the chat already, as a button on its message would. */
class SecondThoughts {
  constructor(message) {
    this.message = message;
    [this.roll] = message.rolls;
  }

  /** The first die gives way to a bare one, with its face and the face of another roll. */
  async advantage() {
    const [{ faces, results }] = this.roll.dice;
    const [other] = (await new Roll(`1d${faces}`).evaluate()).dice;
    const both = [...results, ...other.results];
    this.roll.terms[0] = new Die({ number: 2, faces, results: both, modifiers: ["kh"] });
    this.roll.terms[0].keep("kh");
    return this.message.update({ rolls: [retotalled(this.roll)] });
  }

  /** A roll of twice the dice takes its place, with the old faces written over half of the new. */
  async critical() {
    const doubled = this.roll.formula.replace(/\d+(?=d)/g, (count) => count * 2);
    const critical = await new Roll(doubled).evaluate();
    for (const [index, { results }] of this.roll.dice.entries()) {
      for (const [at, result] of results.entries()) critical.dice[index].results[at] = result;
    }
    return this.message.update({ rolls: [retotalled(critical)] });
  }
}

/** Gives a roll faces that were not rolled. */
class FaceSetter {
  /** Throws a finished roll away. */
  static maximize(roll) {
    return roll.reroll({ maximize: true });
  }

  /** Writes over each face of the first die that is below the least. */
  static floor(roll, least) {
    for (const face of roll.dice[0].results) face.result = Math.max(face.result, least);
    return retotalled(roll);
  }

  /** Rolls again, and passes that off as a sure success, with the first roll's options. */
  static async succeed(roll) {
    const forced = await roll.clone().evaluate();
    for (const face of forced.dice[0].results) face.result = 99;
    return Object.assign(forced, { _total: 99, options: structuredClone(roll.options) });
  }

  /** Shows each face as what it counts for. */
  static tidy(roll) {
    for (const face of roll.dice.flatMap(({ results }) => results)) {
      face.result = face.count ?? face.result;
    }
    return roll;
  }
}

/** A message that is posted first, and keeps in its flags the rolls that are made for it later. */
class RollRequest {
  static post() {
    return ChatMessage.create({ content: "Roll!", flags: { requests: { answers: [] } } });
  }

  static answer(message, roll) {
    const answers = [...message.flags.requests.answers, { roll }];
    return message.update({ flags: { requests: { answers } } });
  }
}

Object.assign(globalThis, { SecondThoughts, FaceSetter, RollRequest });
