"""Keeping characters with the JavaScript client."""


async def test_a_gm_hears_of_a_players_points_and_gives_some_back(gm_invite, js):
    heard, own, unknown = await js(
        """const gm = await connect(invite), heard = [];
        const ana = await connect((await gm.createSeat("Ana")).invite);
        await ana.saveCharacter("Alia", { points: { Wyrd: 5 } });
        const told = () => new Promise((resolve) =>
          gm.addEventListener("characters", ({ detail }) =>
            detail.seat.name === "Ana" && resolve(detail.characters[0].points.Wyrd.left)));
        heard.push((await Promise.all([told(), gm.watchCharacters()]))[0]);
        const check = { kind: "victory-pool", characteristic: 5, skill: 5, difficulty: 20 };
        const paid = { ...check, wyrd: 2, extra_dice: 2 };
        heard.push((await Promise.all([told(), ana.roll(paid, { actor: "alia" })]))[0]);
        await gm.saveCharacter("Alia", { seatId: ana.seat.id, points: { Wyrd: 4 } });
        await ana.roll(paid, { actor: "ALIA" });
        const unknown = await ana.saveCharacter("Alia", { wyrd: 1 }).catch(({ code }) => code);
        return [heard, [await ana.characters(), await ana.spent()], unknown];""",
        invite=gm_invite,
    )
    [alia], [spent] = own
    assert (heard, alia["points"]["Wyrd"]["left"], unknown) == ([5, 3], 2, "bad_request")
    assert (spent["actor"], spent["points"]) == ("alia", 4)
