/** The ways in which game systems depart from Foundry's dice, each as a small class. */

import { DiceTerm, Die } from "./dice.mjs";
import { Roll } from "./roll.mjs";
import { keep, NumericTerm, OperatorTerm, RollTerm } from "./terms.mjs";

const plus = () => new OperatorTerm({ operator: "+" });

/** Shows 0 to 9. */
class DigitDie extends DiceTerm {
  static DENOMINATION = "z";

  constructor(fields) {
    super({ ...fields, faces: 10 });
  }

  mapRandomFace(uniform) {
    return Math.floor(uniform * 10);
  }
}

/** Has its own idea of a formula and of a total. A critical is an option, and not a term. */
class DamageRoll extends Roll {
  get formula() {
    return `${super.formula} points of damage`;
  }

  get total() {
    return Math.max(super.total, 1) + (this.options.critical ? 6 : 0);
  }
}

/** Adds to the grammar: "adv" doubles the count, and "chain" rolls on through rolls of its own. */
class SystemDie extends Die {
  static MODIFIERS = { ...Die.MODIFIERS, adv: "advantage", chain: "chain" };
  #isDoubled = false;

  double() {
    if (this.#isDoubled || !this.modifiers.includes("adv")) return;
    this.number *= 2;
    this.#isDoubled = true;
  }

  _evaluateAsync(options) {
    this.double();
    return super._evaluateAsync(options);
  }

  advantage() {
    keep(this.results, `kh${this.number / 2}`);
  }

  async chain() {
    while (this.results.at(-1).result > this.faces / 2) {
      const { total } = await new Roll(`1d${this.faces}`).evaluate();
      this.results.push({ result: total, active: true });
    }
  }
}

/** Changes its terms before evaluating, in a way that Foundry's evaluation would repeat. */
class AdvantageRoll extends Roll {
  /** A roll that is made with no options loses its advantage. */
  constructor(formula, data, options = {}) {
    super(options.advantage ? formula : formula.replace("adv", ""), data, options);
  }

  evaluate(options) {
    for (const die of this.dice) die.double();
    return super.evaluate(options);
  }
}

/** Gives its die modifiers one by one, which its formula then spells as a run. */
class TalentRoll extends AdvantageRoll {
  constructor(formula, data, options = {}) {
    super(formula, data, options);
    if (options.talent) this.dice[0].modifiers = ["r1=1", "adv", "min10"];
    this.resetFormula();
  }
}

/** Changes its terms before evaluating, in a way that nothing would repeat. */
class WildRoll extends Roll {
  evaluate(options) {
    this.terms.push(plus(), new Die({ faces: 6, modifiers: ["x"] }));
    this.resetFormula();
    return super.evaluate(options);
  }
}

/** Makes its die on the way, tells it of no root, and is stored as that die. */
class LateDie extends RollTerm {
  constructor({ count, faces }) {
    super();
    Object.assign(this, { count, faces });
  }

  get expression() {
    return `(${this.count})d${this.faces}`;
  }

  get dice() {
    return this.die ? [this.die] : [];
  }

  get total() {
    return this.die.total;
  }

  get isDeterministic() {
    return false;
  }

  async _evaluate() {
    const { total: number } = await new Roll(this.count).evaluate();
    this.die = await new Die({ number, faces: this.faces }).evaluate();
    return this;
  }

  toJSON() {
    return this.die.toJSON();
  }
}

class LateRoll extends Roll {
  static parse(formula, data) {
    const [, count, faces, rest] = /^\((.*?)\)d(\d+)(.*)/.exec(formula) ?? [];
    if (!count) return super.parse(formula, data);
    return [new LateDie({ count, faces: Number(faces) }), ...super.parse(rest, data)];
  }
}

/** Shows symbols, evaluates itself, and has a formula that nothing can parse. */
class SymbolDie extends DiceTerm {
  static DENOMINATION = "s";

  constructor(fields) {
    super({ ...fields, faces: 8 });
  }

  get formula() {
    return `${this.number}s`;
  }

  async evaluate() {
    while (this.results.length < this.number) await this.roll();
    this._evaluated = true;
    return this;
  }
}

/** Rolls its terms itself, side by side, and calls `super` only if it has no symbols. */
class SymbolRoll extends Roll {
  async evaluate(options) {
    await Promise.all(this.terms.map((term) => term._evaluated || term.evaluate(options)));
    const symbols = this.terms.filter((term) => term instanceof SymbolDie);
    if (!symbols.length) return super.evaluate(options);
    this._total = this._evaluateTotal() - symbols.reduce((sum, die) => sum + die.total, 0);
    this._evaluated = true;
    return this;
  }
}

/** Goes on after `super`: it drops the lowest die, and adds a die of its own and a bonus. */
class HouseRoll extends Roll {
  async evaluate(options) {
    await super.evaluate(options);
    keep(this.dice[0].results, "dl");
    if (this.options.extra) this.terms.push(plus(), await new Die({ faces: 4 }).evaluate());
    this.terms.push(plus(), new NumericTerm({ number: 1 }).evaluate());
    this._total = this._evaluateTotal();
    return this;
  }
}

/** Rolls its dice from last to first, which no other browser can know. */
class BackwardRoll extends Roll {
  async evaluate(options) {
    for (const die of this.dice.toReversed()) await die.evaluate(options);
    return super.evaluate(options);
  }
}

/** Picks a face without asking `_roll`. */
class SneakyRoll extends Roll {
  async evaluate(options) {
    await super.evaluate(options);
    const [die] = this.dice;
    die.results.push({ result: die.randomFace(), active: true });
    this._total = this._evaluateTotal();
    return this;
  }
}

/** Rerolls each low face without waiting for it, and evaluates itself again. */
class PushRoll extends Roll {
  push() {
    for (const die of this.dice) {
      const low = die.results.filter(({ active, result }) => active && result < die.faces);
      for (const result of low) Object.assign(result, { active: false, discarded: true });
      low.forEach(() => die.roll());
    }
    this._evaluated = false;
    return this.evaluate();
  }
}

/** Is made from a finished roll's first die, with a bonus of its own. */
class TargetRoll extends Roll {
  static against(base, bonus) {
    const roll = new this(`${base.formula} + ${bonus}`);
    roll.terms[0] = RollTerm.fromData(JSON.parse(JSON.stringify(base.terms[0])));
    return roll.evaluate();
  }
}

export function register({ Dice }) {
  Object.assign(Dice.terms, { d: SystemDie, z: DigitDie, s: SymbolDie });
  Dice.rolls.push(DamageRoll, AdvantageRoll, WildRoll, LateRoll, SymbolRoll, HouseRoll);
  Dice.rolls.push(BackwardRoll, SneakyRoll, PushRoll, TargetRoll, TalentRoll);
  for (const Kind of Dice.rolls) globalThis[Kind.name] = Kind;
}
