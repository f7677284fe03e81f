/** Dice terms: the chain of calls from `evaluate` to `_roll`, and the common modifiers. */

import { keep, RollTerm, totalOf } from "./terms.mjs";

export class DiceTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["number", "faces", "modifiers", "results", "method"];
  static DENOMINATION = "";
  static MODIFIERS = {};

  constructor({ number = 1, faces = 6, modifiers = [], results = [], options } = {}) {
    super({ options });
    Object.assign(this, { _number: number, _faces: faces, modifiers, results });
    this._evaluated = results.length > 0;
  }

  get number() {
    return this._number instanceof Roll ? this._number._total : this._number;
  }

  set number(number) {
    this._number = number;
  }

  get faces() {
    return this._faces instanceof Roll ? this._faces._total : this._faces;
  }

  set faces(faces) {
    this._faces = faces;
  }

  get denomination() {
    return this.constructor.DENOMINATION;
  }

  get expression() {
    const spelt = (part) => (part instanceof Roll ? part.formula : part);
    const { DENOMINATION } = this.constructor;
    const faces = DENOMINATION === "d" ? spelt(this._faces) : DENOMINATION;
    return `${spelt(this._number)}d${faces}${this.modifiers.join("")}`;
  }

  /** Those that settle this one's count and faces. */
  get dice() {
    return this.#inner.flatMap((roll) => roll.dice);
  }

  get #inner() {
    return [this._number, this._faces].filter((part) => part instanceof Roll);
  }

  get total() {
    return this._evaluated ? totalOf(this.results) : undefined;
  }

  get isDeterministic() {
    return false;
  }

  alter(multiply, add) {
    this._number = Math.round(this.number * multiply) + add;
    return this;
  }

  _evaluate(options) {
    const isFixed = RollTerm.isDeterministic(this, options);
    return isFixed ? this._evaluateSync(options) : this._evaluateAsync(options);
  }

  async _evaluateAsync(options) {
    for (const roll of this.#inner.filter((each) => !each._evaluated)) {
      roll._root = this._root;
      await roll.evaluate(options);
    }
    for (let count = this.results.length; count < this.number; count++) await this.roll(options);
    await this._evaluateModifiers();
    return this;
  }

  _evaluateSync(options) {
    for (const roll of this.#inner) if (!roll._evaluated) roll.evaluateSync(options);
    const result = options.maximize ? this.faces : 1;
    while (this.results.length < this.number) this.results.push({ result, active: true });
    return this;
  }

  async roll({ minimize, maximize, ...options } = {}) {
    const fixed = maximize ? this.faces : minimize && 1;
    const result = fixed || ((await this._roll?.(options)) ?? this.randomFace());
    this.results.push({ result, active: true });
    return this.results.at(-1);
  }

  /** The user's own Dice Configuration. */
  async _roll() {
    const method = game.settings.get("core", "diceConfiguration")[`d${this.faces}`];
    return CONFIG.Dice.fulfillment.methods[method]?.handler(this);
  }

  randomFace() {
    return this.mapRandomFace(Math.random());
  }

  mapRandomFace(uniform) {
    return this.faces - Math.floor(uniform * this.faces);
  }

  /** A run such as "khx" is split, and loses its number. What is no modifier is left out. */
  async _evaluateModifiers() {
    const { MODIFIERS } = this.constructor;
    const names = Object.keys(MODIFIERS).sort((a, b) => b.length - a.length);
    const pattern = new RegExp(names.join("|") || "$^", "gi");
    const nameOf = (modifier) => /[a-z]*/.exec(modifier.toLowerCase())[0];
    const found = this.modifiers.flatMap((modifier) => {
      return nameOf(modifier) in MODIFIERS ? modifier : (nameOf(modifier).match(pattern) ?? []);
    });
    this.modifiers = [];
    for (const modifier of found) {
      const isApplied = (await this[MODIFIERS[nameOf(modifier)]](modifier)) !== false;
      if (isApplied) this.modifiers.push(modifier);
    }
  }

  toJSON() {
    return { ...super.toJSON(), number: this._number, faces: this._faces };
  }
}

/** The limit and the test in a modifier such as "r1=1" or "cs>=8". */
function condition(modifier, otherwise) {
  const [, first, sign, second] = /[a-z]+(\d*)([<>=]*)(\d*)/i.exec(modifier);
  const target = Number(second || first || otherwise);
  const test = ({ result }) => {
    const order = ["<", "=", ">"][Math.sign(result - target) + 1];
    return (sign || "=").includes(order);
  };
  return { limit: second && first ? Number(first) : Infinity, test };
}

export class Die extends DiceTerm {
  static DENOMINATION = "d";
  static MODIFIERS = {
    ...Object.fromEntries(["k", "kh", "kl", "d", "dh", "dl"].map((name) => [name, "keep"])),
    r: "reroll",
    x: "explode",
    min: "minimum",
    cs: "countSuccess",
  };

  get denomination() {
    return `d${this.faces}`;
  }

  keep(modifier) {
    keep(this.results, modifier);
  }

  async reroll(modifier) {
    const { limit, test } = condition(modifier, 1);
    for (const each of this.results.filter((one) => one.active && test(one)).slice(0, limit)) {
      Object.assign(each, { active: false, rerolled: true });
      await this.roll({ reroll: true });
    }
  }

  async explode(modifier) {
    const { test } = condition(modifier, this.faces);
    for (const each of this.results) {
      if (!each.active || !test(each)) continue;
      each.exploded = true;
      await this.roll({ explode: true });
    }
  }

  minimum(modifier) {
    const least = Number(modifier.slice(3));
    if (!least) return false;
    for (const each of this.results) if (each.result < least) each.count = least;
  }

  countSuccess(modifier) {
    const { test } = condition(modifier, this.faces);
    for (const each of this.results) each.count = Number((each.success = test(each)));
  }
}

export class Coin extends DiceTerm {
  static DENOMINATION = "c";

  constructor(fields) {
    super({ ...fields, faces: 2 });
  }

  mapRandomFace(uniform) {
    return Math.floor(uniform * 2);
  }
}

export class FateDie extends DiceTerm {
  static DENOMINATION = "f";

  constructor(fields) {
    super({ ...fields, faces: 3 });
  }

  mapRandomFace(uniform) {
    return Math.floor(uniform * 3) - 1;
  }
}
