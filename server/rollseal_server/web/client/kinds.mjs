/** Made from the Python source by schemas/generate.py. */

/**
 * @typedef {object} Formula A dice formula, such as 2d20kh + `@str.mod`.
 * @property {"formula"} kind
 * @property {string} formula
 * @property {Record<string, number | string>} [data]
 */

/**
 * @typedef {object} AvraeFormula A dice formula as Avrae reads it, such as 1d20+5 adv, 4d6pl1 or 2d6ro<3.
 * @property {"avrae"} kind
 * @property {string} formula
 * @property {Record<string, number | string>} [data]
 */

/**
 * @typedef {object} Roll20Formula A dice formula as Roll20 reads it, such as 1d20cs>19+7, 5d6!! or 6d10>7f1.
 * @property {"roll20"} kind
 * @property {string} formula
 * @property {Record<string, number | string>} [data]
 */

/**
 * @typedef {object} External A formula in a tabletop's own dialect, which is logged and never parsed.
 * @property {"external"} kind
 * @property {string} formula
 */

/**
 * @typedef {object} TravellerPool Classic Traveller house rule: roll a pool of d6 and keep two.
 * @property {"traveller-pool"} kind
 * @property {Trait | null} [skill]
 * @property {Trait | null} [characteristic]
 * @property {ReadonlyArray<number | Modifier>} [modifiers] A bonus or penalty for the situation.
 * @property {boolean} [routine] A costly success is only a slight delay.
 * @property {2 | 3} [catastrophe] The highest total that is a catastrophe.
 */

/**
 * @typedef {object} Trait A skill or characteristic, measured against what the task asks of it.
 * @property {number | null} level The character's level.
 * @property {number} required The level that the task needs.
 * @property {number | null} [advantage] The level at which a bonus starts.
 * @property {1 | 2 | null} [penalty] The GM's call for falling short of required.
 */

/**
 * @typedef {object} Modifier A modifier with the reason for it.
 * @property {number} value
 * @property {string} label text of at most 200 characters, with no control characters
 */

/**
 * @typedef {object} VictoryEffect Fading Suns damage: d6 that count on 1 to 4, less what the armour stops.
 * @property {"victory-effect"} kind
 * @property {number} weapon The weapon's damage dice.
 * @property {number} [victory_dice] Those that the attack earned.
 * @property {number} [armour] The dice of the target's armour.
 */

/**
 * @typedef {object} VictoryGoal Fading Suns original: one d20, as high as possible without passing the goal.
 * @property {"victory-goal"} kind
 * @property {number} characteristic Added to the goal.
 * @property {number} skill Added to the goal.
 * @property {ReadonlyArray<number | "childs-play" | "demanding" | "easy" | "effortless" | "hard" | "herculean" | "natural" | "piece-of-cake" | "severe" | "tough" | Modifier>} [modifiers] A bonus or penalty for the situation.
 */

/**
 * @typedef {object} VictoryPool Fading Suns house rule: a pool of d20 against a difficulty.
 * @property {"victory-pool"} kind
 * @property {number} characteristic Added to the dice.
 * @property {number} skill A die a level up to 5, then rerolls.
 * @property {number | "average" | "challenging" | "easy" | "formidable" | "heroic" | "nearly-impossible" | "tough" | "very-easy"} difficulty The total to reach.
 * @property {ReadonlyArray<number | "childs-play" | "demanding" | "easy" | "effortless" | "hard" | "herculean" | "natural" | "piece-of-cake" | "severe" | "tough" | Modifier>} [modifiers] A bonus or penalty for the situation.
 * @property {number} [wyrd] The most that this check may use.
 * @property {number} [extra_dice] Bought first, at 1 Wyrd each.
 * @property {"highest" | "sum"} [combine] Count the best die, or add them all.
 * @property {"direct" | "table"} [scoring] Victory points by table, or one to one.
 * @property {boolean} [auto] Play the rerolls and explosions at once.
 */

/**
 * @typedef {{
 *   "formula": Formula,
 *   "avrae": AvraeFormula,
 *   "roll20": Roll20Formula,
 *   "external": External,
 *   "traveller-pool": TravellerPool,
 *   "victory-effect": VictoryEffect,
 *   "victory-goal": VictoryGoal,
 *   "victory-pool": VictoryPool,
 * }} Checks
 */

/**
 * @typedef {object} VoidOutcome Stands in for the outcome of a roll on which its game system failed.
 * @property {"void"} kind
 * @property {"system_failed"} void
 * @property {Array<Accept>} choices
 */

/**
 * @typedef {object} Accept Let the outcome stand, and close the roll.
 * @property {"accept"} type
 */

/**
 * @typedef {object} FormulaOutcome
 * @property {"formula"} kind
 * @property {number | null} total
 * @property {"bad_dice" | "bad_power" | "division_by_zero" | "overflow" | "too_many_dice" | null} void
 * @property {Array<Accept>} choices
 * @property {boolean | null} [success]
 * @property {number | null} [margin]
 */

/**
 * @typedef {object} AvraeOutcome
 * @property {"avrae"} kind
 * @property {number | null} total
 * @property {"bad_dice" | "bad_power" | "division_by_zero" | "overflow" | "too_many_dice" | null} void
 * @property {Array<Accept>} choices
 * @property {boolean | null} [success]
 * @property {number | null} [margin]
 */

/**
 * @typedef {object} Roll20Outcome
 * @property {"roll20"} kind
 * @property {number | null} total
 * @property {"bad_dice" | "bad_power" | "division_by_zero" | "overflow" | "too_many_dice" | null} void
 * @property {Array<Accept>} choices
 * @property {boolean | null} [success]
 * @property {number | null} [margin]
 */

/**
 * @typedef {object} ExternalOutcome
 * @property {"external"} kind
 * @property {Array<Accept>} choices
 */

/**
 * @typedef {object} TravellerPoolOutcome
 * @property {"traveller-pool"} kind
 * @property {number} modifier
 * @property {Array<number>} faces
 * @property {Array<number>} kept
 * @property {number} total
 * @property {"catastrophe" | "costly-failure" | "costly-success" | "exceptional-success" | "good-success" | "success"} band
 * @property {boolean} success
 * @property {number} attempts
 * @property {Array<Retry | Accept>} choices
 */

/**
 * @typedef {object} Retry Count a costly success as a plain failure, and roll a new pool.
 * @property {"retry"} type
 */

/**
 * @typedef {object} VictoryEffectOutcome
 * @property {"victory-effect"} kind
 * @property {number} wounds
 * @property {number} armour_points
 * @property {number} total
 * @property {Array<Accept>} choices
 */

/**
 * @typedef {object} VictoryGoalOutcome
 * @property {"victory-goal"} kind
 * @property {number} goal
 * @property {number} face
 * @property {boolean} success
 * @property {boolean} critical
 * @property {boolean} fumble
 * @property {number} successes
 * @property {number} victory_points
 * @property {number} victory_dice
 * @property {"barely-satisfactory" | "brilliant" | "excellent" | "good-job" | "mediocre" | "pretty-good" | "virtuoso" | null} accomplishment
 * @property {Array<Accept>} choices
 */

/**
 * @typedef {object} VictoryPoolOutcome
 * @property {"victory-pool"} kind
 * @property {Array<Array<number>>} dice
 * @property {number} total
 * @property {number} margin
 * @property {boolean} success
 * @property {number} victory_points
 * @property {number} victory_dice
 * @property {number} wyrd_spent
 * @property {number} rerolls_left
 * @property {Array<Reroll | Explode | Accept>} choices
 */

/**
 * @typedef {object} Reroll Replace one die, counted from 0. The new face stands.
 * @property {"reroll"} type
 * @property {number} die
 */

/**
 * @typedef {object} Explode Pay 1 Wyrd to add a d20 to a die that shows 20, counted from 0.
 * @property {"explode"} type
 * @property {number} die
 */

/**
 * @typedef {{
 *   "void": VoidOutcome,
 *   "formula": FormulaOutcome,
 *   "avrae": AvraeOutcome,
 *   "roll20": Roll20Outcome,
 *   "external": ExternalOutcome,
 *   "traveller-pool": TravellerPoolOutcome,
 *   "victory-effect": VictoryEffectOutcome,
 *   "victory-goal": VictoryGoalOutcome,
 *   "victory-pool": VictoryPoolOutcome,
 * }} Outcomes
 */

export {};
