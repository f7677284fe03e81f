"""The JavaScript client takes `data` as Python does, and refuses options that it doesn't have."""

import msgspec

import rollseal

SHEET = {"str": {"mod": 3, "save": 0}, "a": {"b.c": 1.5}, "a.b": {"c": 9}, "die": "1d6"}
SHEET |= {"secret": "a doppelganger", "none": None, "Bonus": 2, "tok|hp": 7, "list": [1]}
FORMULAS = [
    ("foundry", "1d20 + @str.mod + @str.save + @a.b.c + @die + @str.mod"),
    ("foundry", "1d6[@secret] # @secret"),
    ("avrae", "1d6 @secret"),
    ("roll20", "1d6 + @{str.mod} + @{tok|hp} + ?{Bonus|0} + ?{Other|1} [@{secret}]"),
]


async def test_only_the_names_in_use_are_recorded(gm_invite, js):
    checks, mean, meaning, called = await js(
        """const gm = await connect(invite), checks = [], formula = "1d1 + @str.mod";
        for (const [dialect, text] of formulas) {
          checks.push((await gm.roll(text, { dialect, data })).roll.check);
        }
        const found = [
          checks,
          (await gm.odds(formula, { data })).mean,
          (await gm.interpret(formula, { data })).meaning,
          (await gm.call(formula, { data, seats: [gm.seat.id] })).record.check,
        ];
        gm.close();
        return found;""",
        invite=gm_invite,
        formulas=FORMULAS,
        data=SHEET,
    )
    in_python = [rollseal.roll(text, dialect=each, data=SHEET).check for each, text in FORMULAS]
    assert checks == msgspec.to_builtins(in_python)
    assert (mean, called["data"]) == (4, {"str.mod": 3})
    assert meaning == rollseal.interpret("1d1 + 3").meaning


async def test_wrong_data_and_misspelt_secrecy_roll_nothing(gm, gm_invite, js):
    attempts = {
        "gm.roll('@str', { data })": "Pick one, such as @str.mod",
        "gm.roll('@list', { data })": "@list must be a finite number or text",
        "gm.roll('@none', { data })": "data has no value for @none",
        "gm.roll('@constructor', { data })": "data has no value for @constructor",
        "gm.roll('1d6', { data: 3 })": "data must be an object",
        "gm.roll({ kind: 'formula', formula: '1d6' }, { data })": "data goes with a formula's text",
        "gm.roll('1d6', { visiblity: 'gm' })": 'no option named "visiblity"',
        "gm.call('1d6', { seats: [gm.seat.id], hiden: true })": 'no option named "hiden"',
    }
    faults = await js(
        f"""const gm = await connect(invite);
        const faults = [{", ".join(f"await faultOf(() => {each})" for each in attempts)}];
        gm.close();
        return faults;""",
        invite=gm_invite,
        data=SHEET,
    )
    for fault, wanted in zip(faults, attempts.values(), strict=True):
        assert wanted in fault
    assert len(await gm.ledger()) == 1


async def test_an_unknown_option_is_an_error_in_every_method(gm, gm_invite, js):
    refused = await js(
        """const gm = await connect(invite), rolled = await gm.roll(pool), odd = { tokenId: 7 };
        const [{ seq, receipt, roll }, { id }] = [rolled, gm.seat];
        const given = {
          roll: ["1d6"], choose: [rolled, roll.outcome.choices[0]], resume: [{ request: {} }],
          cutOf: [rolled], story: [seq], report: [seq], verify: [receipt], odds: ["1d6"],
          interpret: ["1d6"], reveal: [seq], call: ["1d6"], closeEntry: [seq], openCalls: [],
          standings: [seq], createSeat: ["Bo"], invite: [id], revokeSeat: [id], seats: [],
          createTable: ["T"], renameTable: ["T"], configureTable: [],
          homeNetwork: [], tables: [], history: [], watch: [],
          spreadsheet: [], spent: [], entry: [seq], readFrom: [seq], readMacro: ["1d6"],
        };
        const attempts = Object.entries(given).map(async ([name, rest]) => {
          const result = await gm[name](...rest, odd);
          await result?.next?.();
        });
        const results = await Promise.allSettled([...attempts, connect(invite, odd)]);
        await gm.seats({ tokenId: undefined });
        return results.map(({ reason }) => `${reason?.code} ${reason?.field}`);""",
        invite=gm_invite,
        pool={"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25},
    )
    assert set(refused) == {"bad_request tokenId"}
    assert len(await gm.ledger()) == 2
